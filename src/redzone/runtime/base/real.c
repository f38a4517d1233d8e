#include "base/real.h"

#include "base/system.h"

#include <dlfcn.h>

void *(*rz_memcpy)(void *, const void *, size_t);
void *(*rz_memmove)(void *, const void *, size_t);
void *(*rz_memset)(void *, int, size_t);
size_t (*rz_strlen)(const char *);
size_t (*rz_strnlen)(const char *, size_t);

extern struct rz_real __start_redzone_real[] __attribute__((visibility("hidden")));
extern struct rz_real __stop_redzone_real[] __attribute__((visibility("hidden")));

#ifdef RZ_PRELOADED
// A checked program has a runtime of its own, which looks past this one.
RZ_EXPORT __attribute__((disable_tail_calls)) void *__redzone_find_next(const char *name) {
  return dlsym(RTLD_NEXT, name);
}
#endif

static void *find_next(const char *name) { return dlsym(RTLD_NEXT, name); }

// Before glibc 2.36, dlsym gives the oldest version of a function. These have changed since.
static void *find_current_version(const char *name) {
  static const char *const versions[][2] = {
      {"pthread_cond_", "GLIBC_2.3.2"},     {"realpath", "GLIBC_2.3"},
      {"sched_getaffinity", "GLIBC_2.3.4"}, {"sched_setaffinity", "GLIBC_2.3.4"},
      {"posix_spawn", "GLIBC_2.15"},        {"fmemopen", "GLIBC_2.22"},
  };
  for (size_t i = 0; i < RZ_COUNT(versions); i++)
    if (rz_has_prefix(name, versions[i][0]))
      return dlvsym(RTLD_NEXT, name, versions[i][1]);
  return NULL;
}

static void *no_memory(void) { return NULL; }

RZ_NOINLINE void *rz_real_resolve(struct rz_real *row) {
  static RZ_THREAD_LOCAL volatile bool is_looking;
  if (row->function)
    return row->function;
  if (is_looking) // an older loader allocates for a look-up, and can do without
    return no_memory;
  is_looking = true;
  row->function = find_current_version(row->name) ?: find_next(row->name);
  is_looking = false;
  if (!row->function)
    RZ_FAIL("no library of this program has ", row->name, ". Link the one that does.");
  return row->function;
}

void rz_real_init(void) {
  rz_memset = find_next("memset"); // a look-up that fails allocates
  void *(*find)(const char *) = find_next("__redzone_find_next");
  if (!find)
    find = find_next;
  rz_memcpy = find("memcpy");
  rz_memmove = find("memmove");
  rz_memset = find("memset");
  rz_strlen = find("strlen");
  rz_strnlen = find("strnlen");
  for (struct rz_real *real = __start_redzone_real; real < __stop_redzone_real; real++)
    real->function = find_current_version(real->name) ?: find(real->name);
  dlerror(); // a failed look-up is ours, not the program's
}
