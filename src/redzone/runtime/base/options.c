#include "base/options.h"

#include "base/real.h"
#include "base/system.h"
#include "events.h"

#include <fcntl.h>
#include <unistd.h>

struct rz_files rz_files = {.default_suppressions = ""};
int rz_report_fd = STDERR_FILENO;

struct rz_options rz_options = {
#define NUMBER(name, value, ...) .name = (value),
#include "base/option_rows.h"
};

static const struct option {
  const char *name;
  int *value;
  int greatest;
  const char *expected;
  const char *const *choices;
} option_table[] = {
#define FLAG(name, value) {#name, &rz_options.name, 1, "0 or 1", NULL},
#define NUMBER(name, value, greatest) \
  {#name, &rz_options.name, greatest, "a number from 0 to " #greatest, NULL},
#define CHOICE(name, ...) \
  {#name, &rz_options.name, INT32_MAX, "one of " #__VA_ARGS__, \
   (const char *const[]){__VA_ARGS__, NULL}},
#include "base/option_rows.h"
};

static const char option_names[] =
#define NUMBER(name, ...) " " #name
#define CHOICE NUMBER
#define TEXT NUMBER
#include "base/option_rows.h"
    ;

enum { WORD_SIZE = RZ_PATH_SIZE, ASANS_STACK_DEPTH = 30 };

const char *rz_variable(char **environment, const char *name) {
  size_t length = rz_strlen(name);
  for (; environment && *environment; environment++)
    if (rz_has_prefix(*environment, name) && (*environment)[length] == '=')
      return *environment + length + 1;
  return "";
}

// Without libc's locale tables, which are not ready this early.
static bool is_word(const char *text, const char *lower_case) {
  for (; *lower_case; text++, lower_case++)
    if ((*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text) != *lower_case)
      return false;
  return !*text;
}

static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }
static bool is_separator(char c) { return is_blank(c) || c == ':' || c == ','; }

static const char *skip_blanks(const char *text) {
  while (is_blank(*text))
    text++;
  return text;
}

// Copy a word, which may be quoted and otherwise ends at `stop` or a separator. Returns the rest.
static const char *take_word(const char *text, char stop, char word[WORD_SIZE]) {
  char quote = (char)(*text == '"' || *text == '\'' ? *text++ : 0);
  size_t length = 0;
  for (; *text && (quote ? *text != quote : *text != stop && !is_separator(*text)); text++)
    if (length < WORD_SIZE - 1)
      word[length++] = *text;
  word[length] = 0;
  return quote && *text ? text + 1 : text;
}

// The number that `text` spells, or RZ_UNSET.
static int parse_value(const char *text) {
  if (is_word(text, "true") || is_word(text, "yes"))
    return 1;
  if (is_word(text, "false") || is_word(text, "no"))
    return 0;
  const char *end = text;
  uint64_t value = rz_parse_number(&end, 10);
  return *end || end == text || end - text > 9 ? RZ_UNSET : (int)value;
}

// Put `path` after the folder that `full` starts with, which is `length` bytes long.
static void join_path(char full[RZ_PATH_SIZE], size_t length, const char *path) {
  if (length + rz_strlen(path) + 2 > RZ_PATH_SIZE)
    RZ_FAIL("a path in the options is too long: ", path);
  if (length)
    full[length++] = '/';
  rz_memcpy(full + length, path, rz_strlen(path) + 1);
}

static void make_absolute(char full[RZ_PATH_SIZE], const char *path) {
  long size = *path == '/' ? 0 : RZ_SYSCALL(getcwd, full, RZ_PATH_SIZE);
  join_path(full, size > 0 ? size - 1 : 0, path);
}

void rz_options_set_log(const char *path) {
  rz_report_fd = is_word(path, "stdout") ? STDOUT_FILENO : STDERR_FILENO;
  rz_files.log[0] = 0;
  if (*path && !is_word(path, "stdout") && !is_word(path, "stderr"))
    make_absolute(rz_files.log, path);
}

static bool is_readable(const char *path) { return !RZ_SYSCALL(faccessat, AT_FDCWD, path, R_OK); }

static void add_suppressions(const char *source, const char *path) {
  if (!*path)
    return;
  if (rz_files.suppression_count == RZ_MOST_SUPPRESSION_FILES)
    RZ_FAIL(source, ": more than 16 suppression files are named.");
  char *full = rz_files.suppressions[rz_files.suppression_count++];
  make_absolute(full, path);
  if (!is_readable(full) && *path != '/') { // ASan also looks beside the program
    long length = RZ_SYSCALL(readlinkat, AT_FDCWD, "/proc/self/exe", full, RZ_PATH_SIZE);
    while (length > 0)
      if (full[--length] == '/')
        break;
    join_path(full, length > 0 ? length : 0, path);
  }
  if (!is_readable(full))
    RZ_FAIL(source, ": cannot read the suppression file ", path, ".");
}

static int parse_choice(const char *text, const char *const choices[]) {
  for (int i = 0; choices[i]; i++)
    if (is_word(text, choices[i]))
      return i;
  return RZ_UNSET;
}

static const char *without_alias(const char *key) {
  static const char *const aliases[][2] = {
#define ALIAS(alias, name) {#alias, #name},
#include "base/option_rows.h"
  };
  for (size_t i = 0; i < RZ_COUNT(aliases); i++)
    if (is_word(key, aliases[i][0]))
      return aliases[i][1];
  return key;
}

static bool set_option(const char *source, const char *key, const char *text, bool is_ours) {
  if (is_word(key, "log_path")) {
    rz_options_set_log(text);
    rz_files.log_is_clangs = !is_ours && *text;
    return true;
  }
  if (is_word(key, "suppressions")) {
    if (is_ours || !rz_options.are_relayed)
      add_suppressions(source, text);
    return true;
  }
  for (const struct option *option = option_table; option < option_table + RZ_COUNT(option_table);
       option++) {
    if (!is_word(without_alias(key), option->name))
      continue;
    int value = option->choices ? parse_choice(text, option->choices) : parse_value(text);
    if (value == RZ_UNSET || value > option->greatest)
      RZ_FAIL(source, ": ", key, " must be ", option->expected, ", not '", text, "'.");
    *option->value = value;
    return true;
  }
  return false;
}

// Clang's variables have many keys that mean nothing here, so only ours is strict about them.
static void parse_options(const char *source, const char *text, bool is_ours) {
  static char key[WORD_SIZE];
  static char value[WORD_SIZE];
  while (*text) {
    if (is_separator(*text)) {
      text++;
      continue;
    }
    text = skip_blanks(take_word(text, '=', key));
    if (*text != '=')
      RZ_FAIL(source, ": '", key, "' has no value. Write key=value, with colons between options.");
    text = take_word(skip_blanks(text + 1), 0, value);
    if (!set_option(source, key, value, is_ours) && is_ours && !rz_options.are_relayed)
      RZ_FAIL(source, ": there is no option '", key, "'. The options are", option_names, ".");
  }
}

static void check_choice(char **environment, const char *name, const char *const choices[],
                         const char *expected) {
  static char word[WORD_SIZE];
  const char *text = rz_variable(environment, name);
  const char *rest = skip_blanks(take_word(skip_blanks(text), 0, word));
  for (; *choices; choices++)
    if (!*rest && (!*word || is_word(word, *choices)))
      return;
  RZ_FAIL(name, " must be ", expected, ", not '", text, "'.");
}

void rz_options_parse(const char *source, const char *text) { parse_options(source, text, false); }

void rz_options_parse_variable(char **environment, const char *name) {
  rz_options_parse(name, rz_variable(environment, name));
}

void rz_add_default_suppressions(const char *text) {
  size_t kept = rz_strlen(rz_files.default_suppressions);
  char *all = rz_private_memory(kept + rz_strlen(text) + 2);
  rz_memcpy(all, rz_files.default_suppressions, kept);
  if (kept)
    all[kept++] = '\n';
  rz_memcpy(all + kept, text, rz_strlen(text));
  rz_files.default_suppressions = all;
}

bool rz_is_switched_on(char **environment, const char *name) {
  static char word[WORD_SIZE];
  const char *text = rz_variable(environment, name);
  const char *rest = skip_blanks(take_word(skip_blanks(text), 0, word));
  int value = *word ? parse_value(word) : 0;
  if (*rest || value == RZ_UNSET)
    RZ_FAIL(name, " must be 0 or 1, not '", text, "'.");
  return value;
}

static void parse_all_options(char **environment) {
  rz_options_parse("the mode's defaults", RZ_CONFIG_OPTIONS);
  rz_on_default_options();
  rz_on_option_variables(environment);
  int halts = rz_options.halt_on_error;
  rz_options.halt_on_error = RZ_UNSET;
  parse_options("REDZONE_OPTIONS", rz_variable(environment, "REDZONE_OPTIONS"), true);
  rz_options.halts_everywhere = rz_options.halt_on_error;
  if (rz_options.halts_everywhere == RZ_UNSET)
    rz_options.halt_on_error = halts;
}

void rz_options_init(char **environment) {
  int depth = rz_options.malloc_context_size;
  parse_all_options(environment);
  add_suppressions("REDZONE_SUPPRESSIONS", rz_variable(environment, "REDZONE_SUPPRESSIONS"));
  // A rule that was written for ASan may name a frame that only its deeper stacks reach.
  if ((rz_files.suppression_count || *rz_files.default_suppressions) &&
      rz_options.malloc_context_size == depth)
    rz_options.malloc_context_size = ASANS_STACK_DEPTH;
  // The reporter reads these, but a typing mistake should show before the first finding does.
  check_choice(environment, "REDZONE_FORMAT",
               (const char *const[]){"text", "json", "sarif", "asan", NULL},
               "text, json, sarif or asan");
  check_choice(environment, "REDZONE_COLOR", (const char *const[]){"always", "never", "auto", NULL},
               "always, never or auto");
}
