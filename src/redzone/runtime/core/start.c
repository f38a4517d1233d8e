#include "core/start.h"

#include "core/mappings.h"
#include "core/modules.h"
#include "core/options.h"
#include "core/real.h"
#include "core/restart.h"
#include "core/signals.h"
#include "core/thread.h"
#include "findings/exit.h"
#include "findings/finding.h"
#include "heap/observers.h"
#include "heap/sweep.h"
#include "heap/sweep_roots.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>

// Every checked object file needs this, so it cannot be linked without us by mistake.
RZ_EXPORT const char RZ_MARKER = 0;

bool rz_ready;

RZ_COLD void rz_prepare(void) {
  rz_ready = true;
  uintptr_t begin = RZ_MODE_HAS_HEAP ? RZ_HEAP_BASE : RZ_PRIVATE_BASE;
  rz_reserve((struct rz_range){begin, RZ_PRIVATE_BASE + RZ_PRIVATE_SIZE}, PROT_READ | PROT_WRITE);
  rz_mode_init();
  if (RZ_MODE_HAS_HEAP) {
    rz_spans_init();
    rz_classes_init();
  }
  rz_traces_init();
  rz_threads_init();
  rz_real_init();
}

// This is the order in which locks nest everywhere. Race mode's are innermost, since a signal
// handler takes them whatever its thread holds.
void rz_before_fork(void) {
  RZ_MODE_ON_FORKING();
  rz_lock(&rz_finding_lock);
  if (RZ_MODE_HAS_HEAP)
    rz_lock(&rz_scan_lock);
  if (!RZ_MODE_FINDS_RACES)
    rz_mode_lock();
  rz_lock(&rz_threads_lock);
  if (RZ_MODE_HAS_HEAP)
    rz_lock(&rz_spans_lock);
  if (RZ_MODE_FINDS_RACES)
    rz_mode_lock();
}

void rz_after_fork(void) {
  if (RZ_MODE_HAS_HEAP)
    rz_unlock(&rz_spans_lock);
  rz_unlock(&rz_threads_lock);
  rz_mode_unlock();
  if (RZ_MODE_HAS_HEAP)
    rz_unlock(&rz_scan_lock);
  rz_unlock(&rz_finding_lock);
}

void rz_after_fork_in_child(void) {
  rz_after_fork();
  rz_mappings_forked();
  rz_threads_forked();
  RZ_ORDERING(rz_order_forked());
}

void rz_start(char **environment) {
  static bool started;
  if (started)
    return;
  started = true;
  rz_ensure_ready();
  rz_restart_finish();
  rz_modules_avoid_locks();
  rz_options_init(environment);
  rz_findings_init(environment);
  RZ_MODE_ON_START();
  rz_threads_start();
  rz_signals_init();
  rz_exit_init();
  if (RZ_MODE_HAS_RED_ZONES)
    rz_sweep_roots_init();
  if (RZ_MODE_HAS_HEAP)
    rz_observers_init();
  pthread_atfork(rz_before_fork, rz_after_fork, rz_after_fork_in_child);
  RZ_ORDERING(rz_race_started());
}

static void start_from_loader(int count, char **arguments, char **environment) {
  (void)count, (void)arguments;
#ifdef RZ_PRELOADED
  if (!rz_is_runtime_code((uintptr_t)dlsym(RTLD_DEFAULT, "__redzone_load_" RZ_RUNTIME)))
    return; // the program is checked, and has a runtime of its own
#endif
  rz_start(environment);
}

RZ_AT_START(start_from_loader)
