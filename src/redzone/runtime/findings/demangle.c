// C++ is left to GCC's demangler. No such library is at hand for D, whose names are simpler.
#include "findings/demangle.h"

#include "findings/libraries.h"
#include "findings/text.h"

#define LONGEST_NAME (64 * RZ_KIB)

struct demangled {
  char *text;
  size_t length;
};

static void append_to_name(const char *piece, size_t size, void *argument) {
  struct demangled *name = argument;
  size = rz_min(size, LONGEST_NAME - 1 - name->length);
  rz_memcpy(name->text + name->length, piece, size);
  name->text[name->length += size] = 0;
}

// A Q refers back to an identifier, by a distance in base 26 whose last digit is in lower case.
static const char *follow_d_reference(const char *symbol, const char **cursor) {
  const char *reference = (*cursor)++;
  size_t distance = 0;
  for (; **cursor >= 'A' && **cursor <= 'Z'; ++*cursor)
    distance = distance * 26 + (**cursor - 'A');
  if (**cursor < 'a' || **cursor > 'z')
    return "";
  distance = distance * 26 + (*(*cursor)++ - 'a');
  return distance <= (size_t)(reference - symbol) ? reference - distance : "";
}

// Each identifier follows its length. They end at the first type, or at a template's arguments.
static bool demangle_d(const char *symbol, struct demangled *name) {
  const char *cursor = symbol + rz_strlen("_D");
  for (bool is_template = false; !is_template;) {
    is_template = rz_has_prefix(cursor, "__T");
    cursor += is_template ? rz_strlen("__T") : 0;
    bool is_reference = *cursor == 'Q';
    const char *identifier = is_reference ? follow_d_reference(symbol, &cursor) : cursor;
    size_t length = rz_parse_number(&identifier, 10);
    if (!length || length > rz_strlen(identifier))
      break;
    append_to_name(".", name->length > 0, name);
    append_to_name(identifier, length, name);
    if (!is_reference)
      cursor = identifier + length;
  }
  return name->length;
}

void rz_join_angle_brackets(char *name) {
  char *to = name;
  for (const char *from = name; *from; from++)
    if (*from != ' ' || to == name || to[-1] != '>' || from[1] != '>')
      *to++ = *from;
  *to = 0;
}

// GNU's {lambda(int)#2} is LLVM's 'lambda0'(int), as rules and scripts for clang spell it. The
// first of a function has no number. The new spelling is never the longer.
static void respell_lambda(char *open) {
  char *parameters = open + rz_strlen("{lambda");
  const char *end = parameters;
  for (int depth = 0; *end && (depth || *end != '#'); end++)
    depth += (*end == '(') - (*end == ')');
  const char *rest = end + (*end == '#');
  size_t number = rz_parse_number(&rest, 10);
  if (*rest != '}')
    return;
  char buffer[RZ_DIGITS_SIZE];
  const char *digits = number > 1 ? rz_digits_of(number - 2, 10, buffer) : "";
  char *moved = parameters + rz_strlen(digits) + 1;
  for (size_t i = end - parameters; i--;)
    moved[i] = parameters[i];
  *open = moved[-1] = '\'';
  rz_memcpy(parameters, digits, rz_strlen(digits));
  for (char *to = moved + (end - parameters); (*to = *++rest);)
    to++;
}

const char *rz_demangle(const char *symbol) {
  static char *buffer;
  if (!buffer)
    buffer = rz_private_memory(LONGEST_NAME);
  struct demangled name = {buffer, 0};
  if (rz_text_equals(symbol, "_Dmain"))
    return "D main";
  if (rz_has_prefix(symbol, "_D") && demangle_d(symbol, &name))
    return buffer;
  if (!rz_has_prefix(symbol, "_Z") || !rz_demangle_cxx(symbol, append_to_name, &name))
    return symbol;
  rz_join_angle_brackets(buffer);
  for (char *at = buffer; *at; at++)
    if (rz_has_prefix(at, "{lambda("))
      respell_lambda(at);
  return buffer;
}
