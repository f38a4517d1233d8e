// Standing in for a library function, and reaching the one that it hides.
#pragma once

#include "base/base.h"

// Define `name` for the whole process. It is weak, so a program's own definition wins.
#define RZ_REPLACE(type, name, ...) \
  RZ_EXPORT __attribute__((weak)) type rz_own_##name(__VA_ARGS__) __asm__(#name); \
  type rz_own_##name(__VA_ARGS__)

// The same for a name that a library may give to a variable or function of its own. It replaces
// libc's alone, and only if libc has it: see toolchain/common_names.py.
#define RZ_REPLACE_IN_LIBC(type, name, ...) \
  RZ_EXPORT type rz_own_##name(__VA_ARGS__) __asm__("__redzone_libc_" #name); \
  type rz_own_##name(__VA_ARGS__)

// Like RZ_REPLACE, where the body calls the hidden function as RZ_REAL(name). One that glibc 2.28
// lacks must stand under __GLIBC_PREREQ, or a call would link there and find nothing behind it.
#define RZ_INTERCEPT(type, name, ...) RZ_HIDES(name) RZ_REPLACE(type, name, __VA_ARGS__)

#define RZ_HIDES(name) \
  __attribute__((section("redzone_real"), used)) static struct rz_real rz_real_##name = {#name, 0};

#define RZ_REAL(name) ((__typeof__(&rz_own_##name))rz_real_##name.function)

struct rz_real {
  const char *name;
  void *function;
};

// Look up every hidden function now, as the loader cannot be asked from a signal handler. It
// allocates nothing and takes no lock. Only the first call acts.
void rz_real_init(void);

// One of them, for a call that may come before that.
void *rz_real_resolve(struct rz_real *row);
#define RZ_REAL_AT_ANY_TIME(name) \
  (RZ_REAL(name) ?: (__typeof__(&rz_own_##name))rz_real_resolve(&rz_real_##name))

// libc's own, unchecked.
extern void *(*rz_memcpy)(void *to, const void *from, size_t size);
extern void *(*rz_memmove)(void *to, const void *from, size_t size);
extern void *(*rz_memset)(void *to, int byte, size_t size);
extern size_t (*rz_strlen)(const char *text);
extern size_t (*rz_strnlen)(const char *text, size_t limit);

// Have the loader call `function` with main's arguments. Only an executable can run code before its
// libraries' constructors.
#ifdef RZ_PRELOADED
#define RZ_START_SECTION ".init_array"
#else
#define RZ_START_SECTION ".preinit_array"
#endif
#define RZ_AT_START(function) \
  __attribute__((section(RZ_START_SECTION), used)) static void (*const start_hook)( \
      int, char **, char **) = function;
