// Turns the symbols of C++ and D into the names that people write.
#pragma once

#include "base/base.h"

// The result may be `symbol` itself, and otherwise lasts until the next call. Of a D symbol it has
// only the qualified name. For whoever may write records.
const char *rz_demangle(const char *symbol);

// Demanglers differ in whether templates end in "> >" or ">>". This makes it the second, in place.
void rz_join_angle_brackets(char *name);
