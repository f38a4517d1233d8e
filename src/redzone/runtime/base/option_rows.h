// Expands every table of options. The file that includes this first defines the kinds of row that
// it wants, and may include it again for others.
#ifndef NUMBER
#define NUMBER(name, value, greatest)
#endif
#ifndef FLAG
#define FLAG(name, value) NUMBER(name, value, 1)
#endif
#ifndef BYTE // it may also be given as a negative number
#define BYTE(name, value) NUMBER(name, value, 255)
#endif
#ifndef CHOICE // its value is the number of the word that was given, and the first is the default
#define CHOICE(name, ...)
#endif
#ifndef STRING
#define STRING(name, value)
#endif
#ifndef TEXT // a path, which is acted on and has no field
#define TEXT(name, value)
#endif
#ifndef ALIAS // another name for an option, in lower case
#define ALIAS(alias, name)
#endif
#ifndef IGNORED // a key of clang's that means nothing here, and can hide nothing
#define IGNORED(name)
#endif
#ifndef REFUSED // one that must be 0, as it otherwise asks for what we cannot do
#define REFUSED(name, remedy)
#endif

#include "option_tables.h"

#undef NUMBER
#undef FLAG
#undef BYTE
#undef CHOICE
#undef STRING
#undef TEXT
#undef ALIAS
#undef IGNORED
#undef REFUSED
