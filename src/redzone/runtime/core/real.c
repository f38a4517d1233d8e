#include "core/real.h"

#include <dlfcn.h>

void *(*rz_memcpy)(void *, const void *, size_t);
void *(*rz_memset)(void *, int, size_t);
size_t (*rz_strlen)(const char *);
size_t (*rz_strnlen)(const char *, size_t);

extern struct rz_real __start_redzone_real[] __attribute__((visibility("hidden")));
extern struct rz_real __stop_redzone_real[] __attribute__((visibility("hidden")));

void rz_real_init(void) {
  rz_memcpy = dlsym(RTLD_NEXT, "memcpy");
  rz_memset = dlsym(RTLD_NEXT, "memset");
  rz_strlen = dlsym(RTLD_NEXT, "strlen");
  rz_strnlen = dlsym(RTLD_NEXT, "strnlen");
  for (struct rz_real *real = __start_redzone_real; real < __stop_redzone_real; real++)
    real->function = dlsym(RTLD_NEXT, real->name);
  dlerror(); // a failed look-up is ours, not the program's
}
