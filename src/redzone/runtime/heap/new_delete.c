// C++'s allocation functions, under their mangled names.
#include "base/real.h"
#include "base/system.h"
#include "heap/allocate.h"

#include <dlfcn.h>

// A C program has no C++ library until it loads one, perhaps privately.
static void *cxx_function(const char *name) {
  static const char *const libraries[] = {"libstdc++.so.6", "libc++.so.1"};
  void *function = dlsym(RTLD_DEFAULT, name);
  for (size_t i = 0; !function && i < RZ_COUNT(libraries); i++) {
    void *library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);
    function = library ? dlsym(library, name) : NULL;
  }
  return function;
}

typedef void new_handler(void);
extern new_handler *_ZSt15get_new_handlerv(void) __attribute__((weak));
extern void _ZSt17__throw_bad_allocv(void) __attribute__((weak));
#define CXX_FUNCTION(name) (name ? name : (__typeof__(&(name)))cxx_function(#name))

// What `new` does without memory: call the program's handler and try again, or throw.
static RZ_COLD void *retry_or_throw(struct rz_request request) {
  __auto_type get_handler = CXX_FUNCTION(_ZSt15get_new_handlerv);
  for (new_handler *handler; get_handler && (handler = get_handler());) {
    handler();
    void *block = rz_allocate(request);
    if (block)
      return block;
  }
  __auto_type throw_bad_alloc = CXX_FUNCTION(_ZSt17__throw_bad_allocv);
  if (throw_bad_alloc)
    throw_bad_alloc();
  RZ_FAIL("operator new is out of memory, and cannot find std::bad_alloc to throw.");
}

// A program may replace only some of these functions. The standard then has each of the others
// call a simpler one, which may be the program's, so blocks no longer tell how they were made.
static bool any_is_replaced(void);

RZ_INLINE bool forwards(void) {
  static _Atomic enum { UNKNOWN, NO, YES } answer;
  if (RZ_UNLIKELY(answer == UNKNOWN))
    answer = any_is_replaced() ? YES : NO;
  return RZ_UNLIKELY(answer == YES);
}

RZ_INLINE struct rz_request as_malloc(struct rz_request request) {
  request.family = RZ_FAMILY_MALLOC;
  return request;
}

RZ_INLINE void *allocate_or_throw(struct rz_request request) {
  void *block = rz_allocate(request);
  return RZ_LIKELY(block) ? block : retry_or_throw(request);
}

#define SINGLE(verb, ...) RZ_REQUEST("operator " #verb, .family = RZ_FAMILY_NEW, __VA_ARGS__)
#define ARRAY(verb, ...) \
  RZ_REQUEST("operator " #verb "[]", .family = RZ_FAMILY_NEW_ARRAY, __VA_ARGS__)

// clang-format off
// Each row: the name, its parameters, the request, and what it does when it must forward.
#define NEW_FORMS(X) \
  X(_Znwm, (size_t size), SINGLE(new, .size = size), allocate_or_throw(as_malloc(request))) \
  X(_Znam, (size_t size), ARRAY(new, .size = size), rz_own__Znwm(size)) \
  X(_ZnwmSt11align_val_t, (size_t size, size_t align), \
    SINGLE(new, .size = size, .alignment = align), allocate_or_throw(as_malloc(request))) \
  X(_ZnamSt11align_val_t, (size_t size, size_t align), \
    ARRAY(new, .size = size, .alignment = align), rz_own__ZnwmSt11align_val_t(size, align))

// The last column calls the throwing form.
#define NOTHROW_NEW_FORMS(X) \
  X(_ZnwmRKSt9nothrow_t, (size_t size), SINGLE(new, .size = size), rz_own__Znwm(size)) \
  X(_ZnamRKSt9nothrow_t, (size_t size), ARRAY(new, .size = size), rz_own__Znam(size)) \
  X(_ZnwmSt11align_val_tRKSt9nothrow_t, (size_t size, size_t align), \
    SINGLE(new, .size = size, .alignment = align), rz_own__ZnwmSt11align_val_t(size, align)) \
  X(_ZnamSt11align_val_tRKSt9nothrow_t, (size_t size, size_t align), \
    ARRAY(new, .size = size, .alignment = align), rz_own__ZnamSt11align_val_t(size, align))

#define DELETE_FORMS(X) \
  X(_ZdlPv, (void *p), SINGLE(delete), rz_free(p, as_malloc(request))) \
  X(_ZdaPv, (void *p), ARRAY(delete), rz_own__ZdlPv(p)) \
  X(_ZdlPvRKSt9nothrow_t, (void *p), SINGLE(delete), rz_own__ZdlPv(p)) \
  X(_ZdaPvRKSt9nothrow_t, (void *p), ARRAY(delete), rz_own__ZdaPv(p)) \
  X(_ZdlPvm, (void *p, size_t size), SINGLE(delete, .size = size), rz_own__ZdlPv(p)) \
  X(_ZdaPvm, (void *p, size_t size), ARRAY(delete, .size = size), rz_own__ZdaPv(p)) \
  X(_ZdlPvSt11align_val_t, (void *p, size_t align), \
    SINGLE(delete, .alignment = align), rz_free(p, as_malloc(request))) \
  X(_ZdaPvSt11align_val_t, (void *p, size_t align), \
    ARRAY(delete, .alignment = align), rz_own__ZdlPvSt11align_val_t(p, align)) \
  X(_ZdlPvSt11align_val_tRKSt9nothrow_t, (void *p, size_t align), \
    SINGLE(delete, .alignment = align), rz_own__ZdlPvSt11align_val_t(p, align)) \
  X(_ZdaPvSt11align_val_tRKSt9nothrow_t, (void *p, size_t align), \
    ARRAY(delete, .alignment = align), rz_own__ZdaPvSt11align_val_t(p, align)) \
  X(_ZdlPvmSt11align_val_t, (void *p, size_t size, size_t align), \
    SINGLE(delete, .size = size, .alignment = align), rz_own__ZdlPvSt11align_val_t(p, align)) \
  X(_ZdaPvmSt11align_val_t, (void *p, size_t size, size_t align), \
    ARRAY(delete, .size = size, .alignment = align), rz_own__ZdaPvSt11align_val_t(p, align))
// clang-format on

#define DEFINE_NEW(name, parameters, described, forwarded) \
  RZ_REPLACE(void *, name, RZ_UNPACK parameters) { \
    struct rz_request request = described; \
    return forwards() ? (forwarded) : allocate_or_throw(request); \
  }

// C cannot catch what the throwing form throws, so the C++ library's version forwards if it can.
#define DEFINE_NOTHROW_NEW(name, parameters, described, forwarded) \
  RZ_INTERCEPT(void *, name, RZ_UNPACK parameters) { \
    struct rz_request request = described; \
    if (!forwards()) \
      return rz_allocate(request); \
    void *(*library_version)(size_t, size_t) = rz_real_##name.function; \
    return library_version ? library_version(size, request.alignment) : (forwarded); \
  }

#define DEFINE_DELETE(name, parameters, described, forwarded) \
  RZ_REPLACE(void, name, RZ_UNPACK parameters) { \
    struct rz_request request = described; \
    if (forwards()) \
      (forwarded); \
    else \
      rz_free(p, request); \
  }

NEW_FORMS(DEFINE_NEW)
NOTHROW_NEW_FORMS(DEFINE_NOTHROW_NEW)
DELETE_FORMS(DEFINE_DELETE)

static RZ_COLD bool any_is_replaced(void) {
#define OR_REPLACED(name, ...) || !rz_is_runtime_code((uintptr_t)rz_own_##name)
  return false NEW_FORMS(OR_REPLACED) NOTHROW_NEW_FORMS(OR_REPLACED) DELETE_FORMS(OR_REPLACED);
#undef OR_REPLACED
}
