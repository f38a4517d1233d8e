// The words and numbers of options, as clang's sanitizers spell them.
#include "base/option_syntax.h"

#include "base/system.h"

bool rz_is_word(const char *text, const char *lower_case) {
  for (; *lower_case; text++, lower_case++)
    if ((*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text) != *lower_case)
      return false;
  return !*text;
}

static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }
bool rz_is_option_separator(char c) { return is_blank(c) || c == ':' || c == ','; }

const char *rz_skip_blanks(const char *text) {
  while (is_blank(*text))
    text++;
  return text;
}

const char *rz_take_word(const char *text, char stop, char word[RZ_WORD_SIZE]) {
  char quote = (char)(*text == '"' || *text == '\'' ? *text++ : 0);
  size_t length = 0;
  for (; *text && (quote ? *text != quote : *text != stop && !rz_is_option_separator(*text));
       text++)
    if (length < RZ_WORD_SIZE - 1)
      word[length++] = *text;
  word[length] = 0;
  return quote && *text ? text + 1 : text;
}

bool rz_parse_option_value(const char *text, int64_t *value) {
  enum { MOST_DIGITS = 18 };
  *value = rz_is_word(text, "true") || rz_is_word(text, "yes");
  if (*value || rz_is_word(text, "false") || rz_is_word(text, "no"))
    return true;
  const char *digits = text + (*text == '-' || *text == '+');
  const char *end = digits;
  uint64_t size = rz_parse_number(&end, 10);
  *value = end - digits > MOST_DIGITS ? INT64_MAX : (int64_t)size;
  *value = *text == '-' ? -*value : *value;
  return end != digits && !*end;
}
