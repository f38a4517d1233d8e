// Splits the text of options into words, and reads their values. It needs nothing of libc, whose
// locale tables are not ready this early.
#pragma once

#include "base/options.h"

enum { RZ_WORD_SIZE = RZ_PATH_SIZE };

// Letters of either case match.
bool rz_is_word(const char *text, const char *lower_case);

bool rz_is_option_separator(char c);
const char *rz_skip_blanks(const char *text);

// Copy a word, which may be quoted and otherwise ends at `stop` or a separator. Returns the rest.
const char *rz_take_word(const char *text, char stop, char word[RZ_WORD_SIZE]);

// A decimal number with any sign, or a word for 0 or 1. One that is too long saturates.
bool rz_parse_option_value(const char *text, int64_t *value);
