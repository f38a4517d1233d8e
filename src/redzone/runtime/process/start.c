#include "process/start.h"

#include "base/options.h"
#include "base/real.h"
#include "base/restart.h"
#include "process/fork.h"
#include "process/modules.h"
#include "process/thread.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/auxv.h>

// Every checked object file needs this, so it cannot be linked without us by mistake.
RZ_EXPORT const char RZ_MARKER = 0;

bool rz_ready;

RZ_COLD void rz_prepare(void) {
  rz_ready = true;
  rz_real_init();
  rz_private_space_reserve();
  rz_on_prepare();
  rz_traces_init();
  rz_threads_init();
}

void rz_start(char **environment) {
  static bool started;
  if (started)
    return;
  started = true;
  rz_ensure_ready();
  rz_restart_finish();
  rz_modules_avoid_locks();
  // Whoever starts a set-uid program must not choose the files that it reads and writes.
  rz_options_init(getauxval(AT_SECURE) ? NULL : environment);
  rz_threads_start();
  rz_on_start(environment);
  pthread_atfork(rz_before_fork, rz_after_fork, rz_after_fork_in_child);
  rz_on_started();
}

static void start_from_loader(int count, char **arguments, char **environment) {
  (void)count, (void)arguments;
#ifdef RZ_PRELOADED
  if (!rz_is_runtime_code((uintptr_t)dlsym(RTLD_DEFAULT, RZ_LOAD_HOOK_NAME)))
    return; // the program is checked, and has a runtime of its own
#endif
  rz_start(environment);
}

RZ_AT_START(start_from_loader)

// See shared_library/hooks.c.
RZ_EXPORT void RZ_LOAD_HOOK(uintptr_t inside) { rz_on_library_loaded(inside); }
RZ_EXPORT void __redzone_unload(uintptr_t inside) { rz_on_library_unloading(inside); }
