// Expands every table of options. The file that includes this first defines the kinds of row that
// it wants, and may include it again for others.
#ifndef NUMBER
#define NUMBER(name, value, greatest)
#endif
#ifndef FLAG
#define FLAG(name, value) NUMBER(name, value, 1)
#endif
#ifndef CHOICE // its value is the number of the word that was given, and the first is the default
#define CHOICE(name, ...)
#endif
#ifndef TEXT
#define TEXT(name, value)
#endif
#ifndef ALIAS // another name for an option, in lower case
#define ALIAS(alias, name)
#endif

#include "option_tables.h"

#undef NUMBER
#undef FLAG
#undef CHOICE
#undef TEXT
#undef ALIAS
