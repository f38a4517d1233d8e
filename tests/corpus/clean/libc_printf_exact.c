// expect: clean
// printf's less common conversions take the right arguments, and only the bytes they need.
#include "corpus.h"

#include <stddef.h>

int main(void) {
  char *raw = heap_letters(3), *out = heap_letters(6), *made, line[200];
  signed char *tiny = HIDE(malloc(1));
  int *count = HIDE(malloc(sizeof *count));
  CHECK(sprintf(out, "%d", HIDE(12345)) == 5);
  CHECK(snprintf(out, 6, "%d", HIDE(123456789)) == 9 && snprintf(NULL, 0, "%d", HIDE(10)) == 2);
  CHECK(snprintf(out, 6, "%.3s%.*s", raw, 2, raw + 1) == 5);
  CHECK(snprintf(out, 6, "%2$.*1$s%3$s", 3, raw, "bc") == 5 && strcmp(out, "aaabc") == 0);
  CHECK(snprintf(out, 6, "%3$s%1$.0Lf%2$.0f", 1.0L, 2.0, "x") == 3 && strcmp(out, "x12") == 0);
  CHECK(snprintf(out, 6, "%.*s", -1, "whole") == 5);
  CHECK(snprintf(out, 6, "ab%hhncd%n", tiny, count) == 4 && *tiny == 2 && *count == 4);
  sprintf(line, "%%s %m %p %s", (void *)(raw + 3), HIDE((char *)NULL));
  sprintf(line, "%hhd %hd %ld %zu %td %jd %c %#x %'d %-*d %.3s", (char)1, (short)2, 3L, (size_t)4,
          (ptrdiff_t)5, (intmax_t)6, '7', 8, 9, 2, 10, raw);
  CHECK(strcmp(line, "1 2 3 4 5 6 7 0x8 9 10 aaa") == 0);
  sprintf(line, "%g %g %g %g %g %g %g %g %g %Lg %.3s", 1., 2., 3., 4., 5., 6., 7., 8., 9., 0.L,
          raw);
  CHECK(strcmp(line, "1 2 3 4 5 6 7 8 9 0 aaa") == 0);
  CHECK(asprintf(&made, "%5000.3s", raw) == 5000 && dprintf(1, "%.3s", raw) == 3);
  free(raw), free(out), free(made), free(tiny), free(count);
}
