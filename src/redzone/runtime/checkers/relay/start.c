#include "checkers/relay/start.h"

#include "base/options.h"
#include "base/real.h"
#include "base/system.h"
#include "findings/images.h"
#include "findings/record.h"
#include "findings/reporter.h"
#include "findings/reporter_process.h"
#include "findings/rules.h"
#include "findings/suppressions.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <unistd.h>

bool rz_is_relaying, rz_keeps_clangs_wording;

static size_t length_of(const char *text) {
  size_t length = 0;
  while (text[length])
    length++;
  return length;
}

static void *copy_bytes(void *to, const void *from, size_t size) {
  for (size_t i = 0; i < size; i++)
    ((char *)to)[i] = ((const char *)from)[i];
  return to;
}

// libc's are intercepted, and MSan would take our memory for uninitialised.
size_t (*rz_strlen)(const char *) = length_of;
void *(*rz_memcpy)(void *, const void *, size_t) = copy_bytes;

// It works before libc has started.
static char **first_environment(void) {
  extern void *__libc_stack_end; // where the kernel put the count of arguments
  return (char **)__libc_stack_end + *(long *)__libc_stack_end + 2;
}

static bool is_set(const char *name, const char *value) {
  const char *text = rz_variable(first_environment(), name);
  while (*text == ' ' || *text == '"' || *text == '\'')
    text++;
  while (*value && (*text | ('a' - 'A')) == *value)
    text++, value++;
  return !*value;
}

// clang's runtime asks for this as it starts, and reads its own variable afterwards.
static const char *options_for_clang(void) {
  static char options[4 * RZ_PATH_SIZE];
  const char *const command[] = {RZ_REPORTER_COMMAND};
  const char *symbolizer = command[RZ_COUNT(command) - 1];
  bool has_symbolizer = !RZ_SYSCALL(faccessat, AT_FDCWD, symbolizer, X_OK);
  bool needs_stacks = !is_set("REDZONE_FORMAT", "asan") ||
                      *rz_variable(first_environment(), "REDZONE_SUPPRESSIONS");
  const char *const parts[] = {
      "exitcode=1:report_error_type=1:",
      needs_stacks ? "print_stacktrace=1:" : "",
      is_set("REDZONE_SYMBOLIZE", "0") ? "symbolize=0:" : "",
      has_symbolizer ? "external_symbolizer_path='" : "",
      has_symbolizer ? symbolizer : "",
      has_symbolizer ? "':" : "",
      rz_variable(first_environment(), "REDZONE_OPTIONS"),
      ":suppressions=''", // filter.c applies those
  };
  size_t length = 0;
  for (size_t i = 0; i < RZ_COUNT(parts); i++)
    for (const char *c = parts[i]; *c && length < sizeof options - 1; c++)
      options[length++] = *c;
  return options;
}

#define DEFAULT_OPTIONS(name) \
  RZ_EXPORT __attribute__((weak)) const char *name(void) { return options_for_clang(); }

DEFAULT_OPTIONS(__asan_default_options)
DEFAULT_OPTIONS(__msan_default_options)
DEFAULT_OPTIONS(__ubsan_default_options)

extern void __sanitizer_set_report_fd(void *fd) __attribute__((weak));

// No descriptor has this number, so what clang's runtime prints reaches only relay.c.
static void silence_clang(void) { __sanitizer_set_report_fd((void *)INT_MAX); }

// The program's other defaults repeat REDZONE_OPTIONS.
void relay_on_default_options(void) {
  rz_options.are_relayed = true;
  RZ_TAKE_DEFAULT_OPTIONS(lsan);
  RZ_TAKE_DEFAULT_SUPPRESSIONS(lsan);
}

void relay_on_option_variables(char **environment) {
  rz_options_parse_variable(environment, "ASAN_OPTIONS");
  rz_options_parse_variable(environment, "LSAN_OPTIONS");
  rz_options_parse_variable(environment, "MSAN_OPTIONS");
  int halts = rz_options.halt_on_error;
  rz_options_parse_variable(environment, "UBSAN_OPTIONS");
  rz_options.halt_on_error = halts;
}

extern void __asan_init(void) __attribute__((weak));
extern void __msan_init(void) __attribute__((weak));

// After the sanitizers' own constructors, and before the program's.
__attribute__((constructor(2))) static void start_relaying(void) {
  char **environment = first_environment();
  rz_name_of_mode = __asan_init ? "clang-asan" : __msan_init ? "msan" : "ubsan";
  rz_options_init(environment);
  rz_images_keep();
  rz_suppressions_init(environment);
  rz_reporter_init(environment);
  rz_keeps_clangs_wording = *rz_variable(environment, "REDZONE_FORMAT")
                                ? is_set("REDZONE_FORMAT", "asan")
                                : rz_files.log_is_clangs;
  if ((rz_keeps_clangs_wording && !rz_rules_were_given()) || !__sanitizer_set_report_fd)
    return;
  rz_is_relaying = true;
  silence_clang();
  pthread_atfork(NULL, NULL, silence_clang); // a child would open a log of its own
  pthread_atfork(NULL, NULL, rz_reporter_process_disown);
}
