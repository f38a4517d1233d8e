#include "libc/format.h"

#include "libc/effects/strings.h"

#include <wchar.h>

struct format_cursor {
  const void *text;
  size_t unit;
};

static wint_t peek(const struct format_cursor *cursor) {
  return cursor->unit == 1 ? *(const unsigned char *)cursor->text
                           : (wint_t) * (const wchar_t *)cursor->text;
}

static wint_t take(struct format_cursor *cursor) {
  wint_t c = peek(cursor);
  if (c)
    cursor->text = (const char *)cursor->text + cursor->unit;
  return c;
}

// `set` is a literal, so this folds into a few comparisons.
RZ_INLINE bool is_one_of(wint_t c, const char *set) {
  bool found = false;
  for (; *set; set++)
    found |= c == (wint_t)*set;
  return found;
}

RZ_INLINE bool take_if(struct format_cursor *cursor, const char *set) {
  return is_one_of(peek(cursor), set) && take(cursor);
}

static size_t take_number(struct format_cursor *cursor) {
  size_t number = 0;
  while (peek(cursor) >= '0' && peek(cursor) <= '9')
    number = number * 10 + (take(cursor) - '0');
  return number;
}

// The N of "N$", or 0 if the argument is simply the next one.
static size_t take_position(struct format_cursor *cursor) {
  struct format_cursor after = *cursor;
  size_t position = take_number(&after);
  if (!position || !take_if(&after, "$"))
    return 0;
  *cursor = after;
  return position;
}

static bool find_conversion(struct format_cursor *cursor) {
  for (wint_t c; (c = take(cursor));)
    if (c == '%')
      return true;
  return false;
}

// A length modifier, as the size of the integer that it names. For floats, `is_longest` is L.
struct length_modifier {
  size_t size;
  bool is_longest;
};

static struct length_modifier take_length(struct format_cursor *cursor) {
  if (take_if(cursor, "h"))
    return (struct length_modifier){take_if(cursor, "h") ? sizeof(char) : sizeof(short), false};
  if (take_if(cursor, "l"))
    return (struct length_modifier){sizeof(long), take_if(cursor, "l")};
  if (take_if(cursor, "Lq"))
    return (struct length_modifier){sizeof(long long), true};
  return (struct length_modifier){take_if(cursor, "jzZt") ? sizeof(size_t) : sizeof(int), false};
}

enum argument_type { ARGUMENT_UNKNOWN, ARGUMENT_WORD, ARGUMENT_DOUBLE, ARGUMENT_LONG_DOUBLE };
enum { ARGUMENT_LIMIT = 64 };

// Arguments are numbered from 1, and 0 stands for none.
struct printf_conversion {
  wint_t letter;
  enum argument_type type;
  struct length_modifier length;
  size_t value, width, precision_argument;
  size_t precision;
};

static size_t argument_number(size_t position, size_t *last) {
  return position ? position : ++*last;
}

static bool take_printf_conversion(struct format_cursor *cursor, size_t *last,
                                   struct printf_conversion *conversion) {
  if (!find_conversion(cursor))
    return false;
  *conversion = (struct printf_conversion){.precision = SIZE_MAX, .type = ARGUMENT_WORD};
  size_t position = take_position(cursor);
  while (take_if(cursor, "-+ #0'I")) {
  }
  if (take_if(cursor, "*"))
    conversion->width = argument_number(take_position(cursor), last);
  take_number(cursor);
  if (take_if(cursor, ".")) {
    if (take_if(cursor, "*"))
      conversion->precision_argument = argument_number(take_position(cursor), last);
    else
      conversion->precision = take_number(cursor);
  }
  conversion->length = take_length(cursor);
  conversion->letter = take(cursor);
  if (is_one_of(conversion->letter, "%m"))
    return true;
  if (is_one_of(conversion->letter, "aAeEfFgG"))
    conversion->type = conversion->length.is_longest ? ARGUMENT_LONG_DOUBLE : ARGUMENT_DOUBLE;
  else if (!is_one_of(conversion->letter, "sdiuxXocCSpnbB"))
    return false;
  conversion->value = argument_number(position, last);
  return rz_max(conversion->value, rz_max(conversion->width, conversion->precision_argument)) <
         ARGUMENT_LIMIT;
}

static void check_printed(const char *via, const struct printf_conversion *conversion,
                          const uintptr_t values[]) {
  void *pointer = (void *)values[conversion->value];
  size_t limit = conversion->precision;
  if (conversion->precision_argument && (int)values[conversion->precision_argument] >= 0)
    limit = (int)values[conversion->precision_argument];
  if (!pointer) // glibc prints "(null)"
    return;
  if (conversion->letter == 'n')
    WRITES(pointer, conversion->length.size);
  else if (conversion->letter == 'S' ||
           (conversion->letter == 's' && conversion->length.size > sizeof(int)))
    // A precision counts bytes, of which one wide character can make up to four.
    READS_AT_MOST((const wchar_t *)pointer, limit == SIZE_MAX ? limit : (limit + 3) / 4);
  else if (conversion->letter == 's')
    READS_AT_MOST((const char *)pointer, limit);
}

// Most formats print only numbers, and this is much quicker than parsing them.
static bool may_take_pointer(const char *format) {
  bool is_after_percent = false;
  for (; *format; format++) {
    if (is_after_percent && is_one_of(*format, "sSn"))
      return true;
    is_after_percent = *format == '%' || (is_after_percent && !is_one_of(*format, "diuxXcfgep"));
  }
  return false;
}

void rz_check_printf(const char *via, const void *format, size_t unit, va_list arguments) {
  if (!format)
    return;
  rz_libc_string(via, format, SIZE_MAX, unit);
  if (unit == 1 && !may_take_pointer(format))
    return;
  // Positions may come in any order, so the types must all be known before any value is.
  uint8_t types[ARGUMENT_LIMIT + 1] = {0};
  struct printf_conversion conversion;
  struct format_cursor cursor = {format, unit};
  bool has_pointers = false;
  for (size_t last = 0; take_printf_conversion(&cursor, &last, &conversion);) {
    types[conversion.width] = types[conversion.precision_argument] = ARGUMENT_WORD;
    types[conversion.value] = conversion.type;
    has_pointers |= is_one_of(conversion.letter, "sSn");
  }
  if (!has_pointers)
    return;

  uintptr_t values[ARGUMENT_LIMIT];
  size_t known = 1;
  va_list rest;
  va_copy(rest, arguments);
  for (values[0] = 0; types[known] != ARGUMENT_UNKNOWN; known++) {
    values[known] = types[known] == ARGUMENT_WORD ? va_arg(rest, uintptr_t) : 0;
    if (types[known] == ARGUMENT_DOUBLE)
      (void)va_arg(rest, double);
    if (types[known] == ARGUMENT_LONG_DOUBLE)
      (void)va_arg(rest, long double);
  }
  va_end(rest);

  cursor.text = format;
  for (size_t last = 0; take_printf_conversion(&cursor, &last, &conversion);)
    if (conversion.value < known && conversion.precision_argument < known)
      check_printed(via, &conversion, values);
}

static void *pointer_argument(va_list arguments, size_t number) {
  void *pointer = NULL;
  va_list rest;
  va_copy(rest, arguments);
  while (number--)
    pointer = va_arg(rest, void *);
  va_end(rest);
  return pointer;
}

static void skip_scan_set(struct format_cursor *cursor) {
  take_if(cursor, "^");
  take_if(cursor, "]");
  for (wint_t c = take(cursor); c && c != ']';)
    c = take(cursor);
}

// How many bytes a conversion stored at `to`, or 0 if it is unknown to us.
static size_t scanned_size(wint_t letter, struct length_modifier length, size_t width,
                           const void *to) {
  size_t unit = is_one_of(letter, "CS") || length.size > sizeof(int) ? sizeof(wchar_t) : 1;
  if (is_one_of(letter, "diouxXbn"))
    return length.size;
  if (is_one_of(letter, "aAeEfFgG"))
    return length.is_longest ? sizeof(long double) : length.size;
  if (is_one_of(letter, "cC"))
    return rz_max(width, 1) * unit;
  if (is_one_of(letter, "sS["))
    return ((unit == 1 ? rz_strlen(to) : rz_wide_length(to, SIZE_MAX)) + 1) * unit;
  return letter == 'p' ? sizeof(void *) : 0;
}

static bool take_allocation_flag(struct format_cursor *cursor, bool is_c99) {
  struct format_cursor after = *cursor;
  if (!is_c99 && take_if(&after, "a") && is_one_of(peek(&after), "sS["))
    return take(cursor);
  return take_if(cursor, "m");
}

void rz_check_scanf(const char *via, const void *format, size_t unit, va_list arguments,
                    int assigned, bool is_c99) {
  struct format_cursor cursor = {format, unit};
  // Past the last assignment, only a %n that follows at once is sure to have been stored.
  for (size_t last = 0; assigned > 0 ? find_conversion(&cursor) : last && take_if(&cursor, "%");) {
    size_t position = take_position(&cursor);
    bool is_skipped = false;
    while (is_one_of(peek(&cursor), "*'I"))
      is_skipped |= take(&cursor) == '*';
    size_t width = take_number(&cursor);
    bool allocates = take_allocation_flag(&cursor, is_c99);
    struct length_modifier length = take_length(&cursor);
    wint_t letter = take(&cursor);
    if (letter == '[')
      skip_scan_set(&cursor);
    if (assigned <= 0 && letter != 'n')
      return;
    if (is_skipped || letter == '%')
      continue;
    void *to = pointer_argument(arguments, position ? position : last + 1);
    last++;
    size_t size = allocates ? sizeof(void *) : scanned_size(letter, length, width, to);
    if (!size)
      return;
    WRITES(to, size);
    assigned -= letter != 'n';
  }
}
