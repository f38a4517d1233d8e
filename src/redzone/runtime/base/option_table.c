// The rows of every options.def, as data.
#include "base/option_table.h"

#include "base/option_syntax.h"
#include "base/real.h"
#include "base/system.h"
#include "config.h"

#include <unistd.h>

struct rz_options rz_options = {
#define NUMBER(name, value, ...) .name = (value),
#define STRING(name, value) .name = (value),
#include "base/option_rows.h"
};

static const struct option_row {
  const char *name;
  enum { OPTION_FLAG, OPTION_NUMBER, OPTION_BYTE, OPTION_CHOICE, OPTION_STRING } kind;
  void *value;
  const char *expected;
  int initial, greatest;
  const char *const *choices;
} option_table[] = {
#define FLAG(name, value) {#name, OPTION_FLAG, &rz_options.name, "0 or 1", value, 1, NULL},
#define NUMBER(name, value, greatest) \
  {#name, OPTION_NUMBER, &rz_options.name, "a number from 0 to " #greatest, value, greatest, NULL},
#define BYTE(name, value) \
  {#name, OPTION_BYTE, &rz_options.name, "a number from 0 to 255", value, UINT8_MAX, NULL},
#define CHOICE(name, ...) \
  {#name, \
   OPTION_CHOICE, \
   &rz_options.name, \
   "one of " #__VA_ARGS__, \
   0, \
   0, \
   (const char *const[]){__VA_ARGS__, NULL}},
#define STRING(name, value) {#name, OPTION_STRING, &rz_options.name, NULL, 0, 0, NULL},
#include "base/option_rows.h"
};

static const char *without_alias(const char *key) {
  static const char *const aliases[][2] = {
#define ALIAS(alias, name) {#alias, #name},
#include "base/option_rows.h"
  };
  for (size_t i = 0; i < RZ_COUNT(aliases); i++)
    if (rz_is_word(key, aliases[i][0]))
      return aliases[i][1];
  return key;
}

static bool is_ignored_key(const char *key) {
  static const char names[] = // each with a terminator, so that start-up has nothing to relocate
#define IGNORED(name) #name "\0"
#include "base/option_rows.h"
      ;
  for (const char *name = names; *name; name += rz_strlen(name) + 1)
    if (rz_is_word(key, name))
      return true;
  return false;
}

static bool is_refusable_key(const char *source, const char *key, const char *text) {
  static const char *const refusals[][2] = {
#define REFUSED(name, remedy) {#name, remedy},
#include "base/option_rows.h"
  };
  for (size_t i = 0; i < RZ_COUNT(refusals); i++) {
    int64_t value;
    if (!rz_is_word(key, refusals[i][0]))
      continue;
    if (!rz_options.are_relayed && (!rz_parse_option_value(text, &value) || value))
      RZ_FAIL(source, ": ", key, "=", text, " is not supported. ", refusals[i][1]);
    return true;
  }
  return false;
}

static bool parse_choice(const char *text, const char *const choices[], int64_t *value) {
  for (*value = 0; choices[*value]; ++*value)
    if (rz_is_word(text, choices[*value]))
      return true;
  return false;
}

static bool parse_number(const struct option_row *option, const char *text, bool is_strict,
                         int64_t *value) {
  if (rz_is_word(text, "exclusive") && rz_has_prefix(option->name, "handle_"))
    text = "2";
  if (!rz_parse_option_value(*text || is_strict ? text : "0", value))
    return false;
  if (option->kind == OPTION_BYTE && (!is_strict || (*value < 0 && *value >= INT8_MIN)))
    *value = (uint8_t)*value;
  if (*value >= 0 && *value <= option->greatest)
    return true;
  *value = *value < 0 && option->initial == RZ_UNSET ? RZ_UNSET : option->greatest;
  return option->kind == OPTION_NUMBER && !is_strict;
}

bool rz_option_set(const char *source, const char *key, const char *text, bool is_strict) {
  const char *name = without_alias(key);
  const struct option_row *option = option_table;
  while (!rz_is_word(name, option->name))
    if (++option == option_table + RZ_COUNT(option_table))
      return is_ignored_key(name) || is_refusable_key(source, name, text);
  if (option->kind == OPTION_STRING) {
    size_t size = rz_strlen(text) + 1;
    *(const char **)option->value = rz_memcpy(rz_private_memory(size), text, size);
    return true;
  }
  int64_t value;
  if (option->choices ? !parse_choice(text, option->choices, &value)
                      : !parse_number(option, text, is_strict, &value))
    RZ_FAIL(source, ": ", key, " must be ", option->expected, ", not '", text, "'.");
  *(int *)option->value = (int)value;
  return true;
}

// How many letters the two have in common at their starts and at their ends.
static size_t likeness(const char *a, const char *b) {
  size_t shorter = rz_min(rz_strlen(a), rz_strlen(b));
  size_t count = 0;
  while (count < shorter && a[count] == b[count])
    count++;
  for (a += rz_strlen(a), b += rz_strlen(b); count < shorter && *--a == *--b;)
    count++;
  return count;
}

static const char *const path_options[] = {
#define TEXT(name, value) #name,
#include "base/option_rows.h"
};

const char *rz_option_like(const char *key) {
  const char *best = "";
  for (size_t i = 0; i < RZ_COUNT(option_table) + RZ_COUNT(path_options); i++) {
    const char *name = i < RZ_COUNT(path_options) ? path_options[i]
                                                  : option_table[i - RZ_COUNT(path_options)].name;
    best = !*best || likeness(key, name) > likeness(key, best) ? name : best;
  }
  return best;
}

static const char *value_as_text(const struct option_row *option, char buffer[RZ_DIGITS_SIZE]) {
  if (option->kind == OPTION_STRING)
    return *(const char **)option->value;
  int value = *(int *)option->value;
  if (option->choices)
    return option->choices[value];
  return value == RZ_UNSET ? "" : rz_digits_of(value, 10, buffer);
}

static void print_option(const char *name, const char *value) {
  const char *const parts[] = {"\t", name, "=", value, "\n"};
  for (size_t i = 0; i < RZ_COUNT(parts); i++)
    rz_write_all(STDERR_FILENO, parts[i], rz_strlen(parts[i]));
}

void rz_options_print(void) {
  // Fuzzing services tell a build's sanitizer by the start of this line.
  static const char title[] =
      "Available flags for " RZ_CLANGS_TOOL ", as redzone has them. See its docs/options.md.\n";
  rz_write_all(STDERR_FILENO, title, sizeof title - 1);
  char buffer[RZ_DIGITS_SIZE];
  for (size_t i = 0; i < RZ_COUNT(option_table); i++)
    print_option(option_table[i].name, value_as_text(&option_table[i], buffer));
  for (size_t i = 0; i < RZ_COUNT(path_options); i++)
    print_option(path_options[i], "PATH");
}
