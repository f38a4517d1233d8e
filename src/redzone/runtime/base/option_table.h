// Looks keys up in the tables of options, and stores their values.
#pragma once

#include "base/options.h"

// False if no table has the key. A bad value ends the program. Unless `is_strict`, a number that is
// out of range gives the nearest that is not, since clang's sanitizers take any.
bool rz_option_set(const char *source, const char *key, const char *text, bool is_strict);

// The option that was most likely meant by a key that is none.
const char *rz_option_like(const char *key);

// Print each option with its value, on stderr.
void rz_options_print(void);
