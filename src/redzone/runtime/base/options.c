// Reads the sources of options in their order, and the files that they include.
#include "base/options.h"

#include "base/option_paths.h"
#include "base/option_syntax.h"
#include "base/option_table.h"
#include "base/real.h"
#include "base/system.h"
#include "events.h"

enum { ASANS_STACK_DEPTH = 30, DEEPEST_INCLUDE = 16 };

// Where a text of options comes from.
struct option_source {
  const char *name;
  bool is_ours; // and not one of clang's variables, which may also have other sanitizers' keys
  int depth;    // of includes
};

static char unknown_keys[RZ_PATH_SIZE];

const char *rz_variable(char **environment, const char *name) {
  size_t length = rz_strlen(name);
  for (; environment && *environment; environment++)
    if (rz_has_prefix(*environment, name) && (*environment)[length] == '=')
      return *environment + length + 1;
  return "";
}

static void parse_options(struct option_source source, const char *text);

static void include_options(struct option_source source, const char *path, bool may_be_missing) {
  if (++source.depth > DEEPEST_INCLUDE)
    RZ_FAIL(source.name, ": the file of options ", path, " is included in a circle.");
  const char *text = *path ? rz_read_option_file(source.name, path, may_be_missing) : NULL;
  if (text)
    parse_options(source, text);
}

static void note_unknown_key(struct option_source source, const char *key) {
  if (rz_options.are_relayed)
    return;
  if (source.is_ours)
    RZ_FAIL(source.name, ": there is no option '", key, "'. The nearest is ", rz_option_like(key),
            ", and help=1 lists them all.");
  if (rz_strlen(unknown_keys) + rz_strlen(key) + 1 < sizeof unknown_keys) {
    rz_path_append(unknown_keys, " ");
    rz_path_append(unknown_keys, key);
  }
}

static void apply_option(struct option_source source, const char *key, const char *text) {
  if (rz_is_word(key, "log_path")) {
    rz_options_set_log(text);
    rz_files.log_is_clangs = !source.is_ours && *text;
  } else if (rz_is_word(key, "suppressions")) {
    if (source.is_ours || !rz_options.are_relayed)
      rz_add_suppression_file(source.name, text);
  } else if (rz_is_word(key, "include") || rz_is_word(key, "include_if_exists")) {
    include_options(source, text, !rz_is_word(key, "include"));
  } else if (!rz_option_set(source.name, key, text, source.is_ours)) {
    note_unknown_key(source, key);
  }
}

static void parse_options(struct option_source source, const char *text) {
  static char key[RZ_WORD_SIZE];
  static char value[RZ_WORD_SIZE];
  while (*text) {
    if (*text == '#' && source.depth) {
      while (*text && *text != '\n')
        text++;
    } else if (rz_is_option_separator(*text)) {
      text++;
    } else {
      text = rz_skip_blanks(rz_take_word(text, '=', key));
      if (*text++ != '=')
        RZ_FAIL(source.name, ": '", key,
                "' has no value. Write key=value, with colons between options.");
      // Blanks may stand before a value. But in `log_path= help=1` they end an empty one.
      if (*rz_take_word(rz_skip_blanks(text), '=', value) != '=')
        text = rz_skip_blanks(text);
      text = rz_take_word(text, 0, value);
      apply_option(source, key, value);
    }
  }
}

void rz_options_parse(const char *source, const char *text) {
  parse_options((struct option_source){.name = source}, text ?: "");
}

void rz_options_parse_variable(char **environment, const char *name) {
  rz_options_parse(name, rz_variable(environment, name));
}

// Null if there is more than one.
static const char *only_word_in(const char *text) {
  static char word[RZ_WORD_SIZE];
  return *rz_skip_blanks(rz_take_word(rz_skip_blanks(text), 0, word)) ? NULL : word;
}

static void check_choice(char **environment, const char *name, const char *const choices[],
                         const char *expected) {
  const char *word = only_word_in(rz_variable(environment, name));
  for (; word && *choices; choices++)
    if (!*word || rz_is_word(word, *choices))
      return;
  RZ_FAIL(name, " must be ", expected, ", not '", rz_variable(environment, name), "'.");
}

bool rz_is_switched_on(char **environment, const char *name) {
  const char *word = only_word_in(rz_variable(environment, name));
  int64_t value = 0;
  if (!word || (*word && !rz_parse_option_value(word, &value)) || value < 0)
    RZ_FAIL(name, " must be 0 or 1, not '", rz_variable(environment, name), "'.");
  return value;
}

static void parse_all_options(char **environment) {
  rz_options_parse("the mode's defaults", RZ_CONFIG_OPTIONS);
  rz_on_default_options();
  rz_on_option_variables(environment);
  int halts = rz_options.halt_on_error;
  rz_options.halt_on_error = RZ_UNSET;
  parse_options((struct option_source){.name = "REDZONE_OPTIONS", .is_ours = true},
                rz_variable(environment, "REDZONE_OPTIONS"));
  rz_options.halts_everywhere = rz_options.halt_on_error;
  if (rz_options.halts_everywhere == RZ_UNSET)
    rz_options.halt_on_error = halts;
}

void rz_options_init(char **environment) {
  int depth = rz_options.malloc_context_size;
  rz_files.environment = environment;
  parse_all_options(environment);
  rz_add_suppression_file("REDZONE_SUPPRESSIONS", rz_variable(environment, "REDZONE_SUPPRESSIONS"));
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
  if (rz_options.verbosity && *unknown_keys)
    RZ_SAY("warning: these options are unknown:", unknown_keys);
  if (rz_options.help && !rz_options.are_relayed)
    rz_options_print();
}
