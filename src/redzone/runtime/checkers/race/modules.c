#include "checkers/race/modules.h"

#include "checkers/race/thread_state.h"

// An address in each checked library. The oldest are overwritten, and have long been closed.
static _Atomic uintptr_t checked_libraries[1 << 14];
static atomic_size_t libraries_loaded;

// What this thread knows of that count.
static RZ_THREAD_LOCAL size_t libraries_seen;

struct rz_range rz_cxx_library;

// In a D program, druntime and Phobos are linked after this. See d/start.d.
extern const char __redzone_d_libraries[] __attribute__((weak));

bool rz_is_checked_code(uintptr_t pc) {
  struct rz_module module = rz_module_at(pc);
#ifndef RZ_PRELOADED
  uintptr_t libraries = (uintptr_t)__redzone_d_libraries;
  if (module.path && !*module.path)
    return !rz_range_has(module.range, libraries) || pc < libraries;
#endif
  for (size_t i = 0; i < rz_min(libraries_loaded, RZ_COUNT(checked_libraries)); i++)
    if (rz_range_has(module.range, checked_libraries[i]))
      return true;
  return false;
}

static int take_if_cxx_library(struct dl_phdr_info *info, size_t size, void *unused) {
  (void)size, (void)unused;
  for (const char *at = info->dlpi_name; *at; at++)
    if (rz_has_prefix(at, "/libstdc++.so") || rz_has_prefix(at, "/libc++.so")) {
      rz_cxx_library = rz_module_range(info);
      return true;
    }
  return false;
}

void rz_modules_init(void) { dl_iterate_phdr(take_if_cxx_library, NULL); }

void race_on_library_loaded(uintptr_t inside) {
  size_t number = atomic_fetch_add(&libraries_loaded, 1);
  checked_libraries[number % RZ_COUNT(checked_libraries)] = inside;
  libraries_seen += libraries_seen == number;
  rz_modules_init();
  rz_on_memory_reset(rz_module_at(inside).range);
}

// dlopen looks at who calls it, so no stand-in can follow it. Checked code calls this after it
// instead: another thread may have run the library's constructors, under a lock that we can't see.
RZ_EXPORT void __redzone_after_dlopen(void) {
  if (libraries_seen == libraries_loaded)
    return;
  libraries_seen = libraries_loaded;
  RZ_WITH_ORDER(self)
  rz_acquire_everything(self);
}
