// Run-time options, from clang's variables for the mode and then from REDZONE_OPTIONS.
#pragma once

#include "base/base.h"

enum { RZ_UNSET = -1 };

struct rz_options {
#define NUMBER(name, ...) int name;
#define CHOICE NUMBER
#define STRING(name, ...) const char *name;
#include "base/option_rows.h"
  int halts_everywhere; // halt_on_error as REDZONE_OPTIONS gave it, which overrides all others
  bool keeps_status;    // after findings that the program goes on from
  bool shows_repeats;
  bool are_relayed; // to clang's own runtime, which has more options and reads its own files
};

// Holds the defaults until start-up.
extern struct rz_options rz_options;

// The options log_path and suppressions. Their paths are absolute, as the program may move.
enum { RZ_PATH_SIZE = 4096, RZ_MOST_SUPPRESSION_FILES = 16 };
extern struct rz_files {
  char log[RZ_PATH_SIZE];
  bool log_is_clangs; // one of clang's variables named it, so its reader expects clang's wording
  char suppressions[RZ_MOST_SUPPRESSION_FILES][RZ_PATH_SIZE];
  size_t suppression_count;
  const char *default_suppressions;
  char **environment; // for the patterns in paths
} rz_files;

// `path` may also be stderr or stdout.
void rz_options_set_log(const char *path);

// This process's log, or an empty string. The caller may change it until the next call.
char *rz_log_name(void);

// The executable's file, without its folder.
const char *rz_program_name(void);

// A path that grows too long ends the program.
void rz_path_append(char path[RZ_PATH_SIZE], const char *text);
void rz_path_append_pid(char path[RZ_PATH_SIZE]);

// A bad value, or an unknown key in REDZONE_OPTIONS, ends the program with a message.
void rz_options_init(char **environment);

// The variable's value, or "" if it is not set.
const char *rz_variable(char **environment, const char *name);

// Where reports go when there is no log_path. It starts as stderr.
extern int rz_report_fd;

// The rest is for the listeners of rz_on_default_options and rz_on_option_variables.

// `source` names the text in messages. Keys that mean nothing here are passed over.
void rz_options_parse(const char *source, const char *text);
void rz_options_parse_variable(char **environment, const char *name);
bool rz_is_switched_on(char **environment, const char *name);
void rz_add_default_suppressions(const char *text);

// Take what the program's own __asan_default_options or the like gives, if it has one.
#define RZ_TAKE_DEFAULT_OPTIONS(tool) \
  extern const char *__##tool##_default_options(void) __attribute__((weak)); \
  if (__##tool##_default_options) \
  rz_options_parse("__" #tool "_default_options", __##tool##_default_options())
#define RZ_TAKE_DEFAULT_SUPPRESSIONS(tool) \
  extern const char *__##tool##_default_suppressions(void) __attribute__((weak)); \
  if (__##tool##_default_suppressions) \
  rz_add_default_suppressions(__##tool##_default_suppressions())
