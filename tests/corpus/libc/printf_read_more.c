// expect: heap-buffer-overflow
// variants: positional star_precision dprintf wide
// asan: misses, it does not follow these conversions or intercept dprintf
// A string with no terminator is reached through a less common conversion or function.
#include "corpus.h"

#include <wchar.h>

int main(int argc, char **argv) {
  char *text = heap_letters(10);
  wchar_t *wide = HIDE(calloc(4, sizeof *wide));
  text[9] = TWIN('a', 0);
  wmemset(wide, L'a', TWIN(4, 3));
  if (VARIANT(positional)) printf("%2$s %1$d", 1, text); // BUG positional
  if (VARIANT(star_precision)) printf("%.*s", 11, text); // BUG star_precision
  if (VARIANT(dprintf)) dprintf(1, "<%s>", text); // BUG dprintf
  if (VARIANT(wide)) printf("%ls", wide); // BUG wide
  free(text);
  free(wide);
}
