// glibc tells debuggers these sizes, and the processor's ABI says how the parts lie.
#include "checkers/leaks/thread_locals.h"

#include <dlfcn.h>

static struct rz_tls_sizes tls_sizes;

void rz_thread_locals_init(void) {
  if (tls_sizes.descriptor)
    return;
  size_t alignment;
  void (*ask_loader)(size_t *, size_t *) = dlsym(RTLD_DEFAULT, "_dl_get_tls_static_info");
  if (ask_loader)
    ask_loader(&tls_sizes.variables, &alignment);
  const uint32_t *descriptor_size = dlsym(RTLD_DEFAULT, "_thread_db_sizeof_pthread");
  tls_sizes.descriptor = descriptor_size ? *descriptor_size : RZ_OLD_DESCRIPTOR_SIZE;
  dlerror();
}

struct rz_range rz_thread_locals_of(const struct rz_thread *thread) {
  return rz_exact_static_tls(thread->handle, tls_sizes);
}

// Each entry has two words, and the one before the first holds their count.
struct rz_range rz_dtv_of(const struct rz_thread *thread) {
  const size_t entry = 2 * sizeof(uintptr_t);
  uintptr_t dtv = 0;
  size_t count = 0;
  rz_read_memory(&dtv, rz_dtv_pointer(thread->handle, tls_sizes), sizeof dtv);
  if (!rz_read_memory(&count, dtv - entry, sizeof count))
    return (struct rz_range){0, 0};
  return (struct rz_range){dtv, dtv + (count + 1) * entry};
}
