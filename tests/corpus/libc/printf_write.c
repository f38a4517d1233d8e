// expect: heap-buffer-overflow
// variants: sprintf snprintf vsprintf vsnprintf count
// The printf family writes one byte more than a block holds.
#include "corpus.h"

#include <stdarg.h>

NOINLINE void format_list(char *out, size_t size, const char *format, ...) {
  va_list list;
  va_start(list, format);
  if (size) {
    USE(vsnprintf(out, size, format, list)); // BUG vsnprintf
  } else {
    vsprintf(out, format, list); // BUG vsprintf
  }
  va_end(list);
}

int main(int argc, char **argv) {
  char *out = heap_letters(TWIN(7, 8));
  int seven_digits = HIDE(1234567);
  if (VARIANT(sprintf)) sprintf(out, "%d", seven_digits); // BUG sprintf
  if (VARIANT(snprintf)) snprintf(out, HIDE(8), "%d...", seven_digits); // BUG snprintf
  if (VARIANT(vsprintf)) format_list(out, 0, "%d", seven_digits);
  if (VARIANT(vsnprintf)) format_list(out, 8, "%d", seven_digits);
  if (VARIANT(count)) printf("abc%lln", (long long *)out); // BUG count
  ESCAPE(out);
  free(out);
}
