// Refuses RTLD_DEEPBIND. Such a library binds to libc's own free, while libc and the program hand
// it blocks of ours, and it hands them libc's.
#include "base/real.h"
#include "base/system.h"
#include "events.h"

#include <dlfcn.h>

static void refuse_deep_binding(const char *path, int flags) {
  if (path && (flags & RTLD_DEEPBIND) && !(flags & RTLD_NOLOAD) && rz_ask_replaces_malloc())
    RZ_FAIL("cannot open ", path,
            " with RTLD_DEEPBIND, because it would use another malloc than the rest of the "
            "program. Leave that flag out, and link the library with -Bsymbolic if need be.");
}

// The loader searches on behalf of its caller, which the tail calls leave as it was.
RZ_INTERCEPT(void *, dlopen, const char *path, int flags) {
  refuse_deep_binding(path, flags);
  __attribute__((musttail)) return RZ_REAL_AT_ANY_TIME(dlopen)(path, flags);
}

// Any other namespace has a libc of its own, and shares no blocks with ours.
RZ_INTERCEPT(void *, dlmopen, Lmid_t space, const char *path, int flags) {
  if (space == LM_ID_BASE)
    refuse_deep_binding(path, flags);
  __attribute__((musttail)) return RZ_REAL_AT_ANY_TIME(dlmopen)(space, path, flags);
}
