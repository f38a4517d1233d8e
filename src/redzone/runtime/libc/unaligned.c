// The accesses that <sanitizer/common_interface_defs.h> makes for a program.
#include "libc/effects/accesses.h"

#define UNALIGNED_ACCESSES(bits) \
  RZ_EXPORT uint##bits##_t __sanitizer_unaligned_load##bits(const void *from) { \
    uint##bits##_t value; \
    rz_libc_access(NULL, from, sizeof value, false); \
    __builtin_memcpy_inline(&value, from, sizeof value); \
    return value; \
  } \
  RZ_EXPORT void __sanitizer_unaligned_store##bits(void *to, uint##bits##_t value) { \
    rz_libc_write(NULL, to, sizeof value); \
    __builtin_memcpy_inline(to, &value, sizeof value); \
  }
UNALIGNED_ACCESSES(16)
UNALIGNED_ACCESSES(32)
UNALIGNED_ACCESSES(64)
