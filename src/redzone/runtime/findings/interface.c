// What programs may call of <sanitizer/common_interface_defs.h> in any mode.
#include "findings/finding.h"
#include "findings/images.h"

RZ_EXPORT void __sanitizer_set_death_callback(void (*callback)(void)) {
  rz_death_callback = callback;
}

// True for the first caller only, who may then report a crash.
RZ_EXPORT int __sanitizer_acquire_crash_state(void) {
  static atomic_flag is_taken;
  return !atomic_flag_test_and_set(&is_taken);
}

RZ_EXPORT void __sanitizer_set_report_path(const char *path) { rz_options_set_log(path ?: ""); }

RZ_EXPORT const char *__sanitizer_get_report_path(void) {
  RZ_INQUIRY;
  return *rz_files.log ? rz_log_name() : NULL;
}

// The program's files may soon be out of reach.
RZ_EXPORT void __sanitizer_sandbox_on_notify(void *arguments) {
  (void)arguments;
  rz_images_keep();
}

RZ_EXPORT void __sanitizer_set_report_fd(intptr_t fd) {
  rz_options_set_log("");
  rz_report_fd = (int)fd;
}

RZ_EXPORT void __sanitizer_print_stack_trace(void) { rz_stack_print(); }
