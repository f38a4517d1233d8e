#include "core/options.h"

#include "core/real.h"
#include "core/system.h"

struct rz_options rz_options = {
#define DEFAULT(name, value, ...) .name = (value),
    RZ_OPTIONS(DEFAULT, DEFAULT)
#undef DEFAULT
};

static const struct option {
  const char *name;
  int *value;
  int greatest;
  const char *expected;
} option_table[] = {
#define FLAG(name, value) {#name, &rz_options.name, 1, "0 or 1"},
#define NUMBER(name, value, greatest) \
  {#name, &rz_options.name, greatest, "a number from 0 to " #greatest},
    RZ_OPTIONS(FLAG, NUMBER)
#undef FLAG
#undef NUMBER
};

#define LISTED(name, ...) " " #name

enum { WORD_SIZE = 4096 };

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

static bool set_option(const char *source, const char *key, const char *text) {
  for (const struct option *option = option_table; option < option_table + RZ_COUNT(option_table);
       option++) {
    if (!is_word(key, option->name))
      continue;
    int value = parse_value(text);
    if (value == RZ_UNSET || value > option->greatest)
      RZ_FAIL(source, ": ", key, " must be ", option->expected, ", not '", text, "'.");
    *option->value = value;
    return true;
  }
  return false;
}

// Clang's variables have many keys that mean nothing here, so only ours is `strict` about them.
static void parse_options(const char *source, const char *text, bool strict) {
  static char key[WORD_SIZE];
  static char value[WORD_SIZE];
  for (;;) {
    while (is_separator(*text))
      text++;
    if (!*text)
      return;
    text = skip_blanks(take_word(text, '=', key));
    if (*text != '=')
      RZ_FAIL(source, ": '", key, "' has no value. Write key=value, with colons between options.");
    text = take_word(skip_blanks(text + 1), 0, value);
    if (!set_option(source, key, value) && strict)
      RZ_FAIL(source, ": there is no option '", key,
              "'. The options are" RZ_OPTIONS(LISTED, LISTED) ".");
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

// A program may define these to give its own defaults.
extern const char *__asan_default_options(void) __attribute__((weak));
extern const char *__lsan_default_options(void) __attribute__((weak));

void rz_options_init(char **environment) {
  if (__asan_default_options)
    parse_options("__asan_default_options", __asan_default_options(), false);
  if (__lsan_default_options)
    parse_options("__lsan_default_options", __lsan_default_options(), false);
  parse_options("ASAN_OPTIONS", rz_variable(environment, "ASAN_OPTIONS"), false);
  parse_options("LSAN_OPTIONS", rz_variable(environment, "LSAN_OPTIONS"), false);
  parse_options("REDZONE_OPTIONS", rz_variable(environment, "REDZONE_OPTIONS"), true);
  // The reporter reads these, but a typing mistake should show before the first finding does.
  check_choice(environment, "REDZONE_FORMAT", (const char *const[]){"text", "json", NULL},
               "text or json");
  check_choice(environment, "REDZONE_COLOR", (const char *const[]){"always", "never", "auto", NULL},
               "always, never or auto");
}
