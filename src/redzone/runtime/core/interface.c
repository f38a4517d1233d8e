// What programs may call of <sanitizer/common_interface_defs.h> in any mode.
#include "findings/finding.h"
#include "findings/reporter.h"
#include "libc/libc.h"

RZ_EXPORT void __sanitizer_set_death_callback(void (*callback)(void)) {
  rz_death_callback = callback;
}

// True for the first caller only, who may then report a crash.
RZ_EXPORT int __sanitizer_acquire_crash_state(void) {
  static atomic_flag is_taken;
  return !atomic_flag_test_and_set(&is_taken);
}

RZ_EXPORT void __sanitizer_set_report_path(const char *path) { rz_options_set_log(path ?: ""); }

RZ_EXPORT void __sanitizer_set_report_fd(intptr_t fd) {
  rz_options_set_log("");
  rz_report_fd = (int)fd;
}

#define UNALIGNED_ACCESSES(bits) \
  RZ_EXPORT uint##bits##_t __sanitizer_unaligned_load##bits(const void *from) { \
    uint##bits##_t value; \
    rz_libc_access(NULL, from, sizeof value, false); \
    __builtin_memcpy_inline(&value, from, sizeof value); \
    return value; \
  } \
  RZ_EXPORT void __sanitizer_unaligned_store##bits(void *to, uint##bits##_t value) { \
    rz_libc_access(NULL, to, sizeof value, true); \
    __builtin_memcpy_inline(to, &value, sizeof value); \
  }
UNALIGNED_ACCESSES(16)
UNALIGNED_ACCESSES(32)
UNALIGNED_ACCESSES(64)

RZ_EXPORT void __sanitizer_print_stack_trace(void) { rz_stack_print(); }
