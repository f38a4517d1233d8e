// expect: heap-buffer-overflow
// variants: string width set chars integer double suppressed fscanf scanf vsscanf
// The scanf family stores one byte more than a block holds.
#include "corpus.h"

#include <stdarg.h>

NOINLINE void scan_list(const char *input, const char *format, ...) {
  va_list list;
  va_start(list, format);
  USE(vsscanf(input, format, list)); // BUG vsscanf
  va_end(list);
}

int main(int argc, char **argv) {
  char *out = heap_letters(TWIN(7, 8)), input[] = "1234567 1234567";
  stdin = fmemopen(input, sizeof input, "r");
  if (VARIANT(string)) USE(sscanf(input, "%s", out)); // BUG string
  if (VARIANT(width)) USE(sscanf("123456789", "%7s", out)); // BUG width
  if (VARIANT(set)) USE(sscanf(input, "%[0-9]", out)); // BUG set
  if (VARIANT(chars)) USE(sscanf(input, "%8c", out)); // BUG chars
  if (VARIANT(integer)) USE(sscanf(input, "%lld", (long long *)out)); // BUG integer
  if (VARIANT(double)) USE(sscanf(input, "%lf", (double *)out)); // BUG double
  if (VARIANT(suppressed)) USE(sscanf(input, "%*d %s", out)); // BUG suppressed
  if (VARIANT(fscanf)) USE(fscanf(stdin, "%s", out)); // BUG fscanf
  if (VARIANT(scanf)) USE(scanf("%s", out)); // BUG scanf
  if (VARIANT(vsscanf)) scan_list(input, "%s", out);
  free(out);
}
