// expect: heap-buffer-overflow
// variants: printf fprintf sprintf snprintf asprintf vprintf vfprintf format after_floats
// The printf family reads a string that has no terminator.
#include "corpus.h"

#include <stdarg.h>

char out[4096];

NOINLINE void print_list(FILE *stream, const char *format, ...) {
  va_list list;
  va_start(list, format);
  if (stream) {
    USE(vfprintf(stream, format, list)); // BUG vfprintf
  } else {
    vprintf(format, list); // BUG vprintf
  }
  va_end(list);
}

int main(int argc, char **argv) {
  char *text = heap_letters(10), *made = NULL;
  text[9] = TWIN('a', 0);
  if (VARIANT(printf)) printf("<%s>", text); // BUG printf
  if (VARIANT(fprintf)) fprintf(stdout, "%d %-20s", 1, text); // BUG fprintf
  if (VARIANT(sprintf)) sprintf(out, "<%s>", text); // BUG sprintf
  if (VARIANT(snprintf)) snprintf(out, sizeof out, "%*s", 3, text); // BUG snprintf
  if (VARIANT(asprintf)) USE(asprintf(&made, "<%s>", text)); // BUG asprintf
  if (VARIANT(vprintf)) print_list(NULL, "<%s>", text);
  if (VARIANT(vfprintf)) print_list(stdout, "<%s>", text);
  if (VARIANT(format)) printf(text, 0); // BUG format
  if (VARIANT(after_floats)) printf("%f %Lf %lld %s", 1.0, 2.0L, 3LL, text); // BUG after_floats
  free(made);
  free(text);
}
