// expect: heap-buffer-overflow
// variants: wmemcpy wmemmove wmemset wmemcmp wmemchr wcscmp wcsncmp wcschr wcsrchr swprintf
// asan: misses, it does not intercept these functions
// A wide function that copies, compares, searches or formats runs one character past a block.
#include "corpus.h"

#include <wchar.h>

int main(int argc, char **argv) {
  wchar_t *text = HIDE(calloc(TWIN(5, 6), sizeof *text));
  const wchar_t *five = HIDE(&L"aaaaa"[0]);
  size_t n = HIDE(6);
  wmemset(text, L'a', 5);
  if (VARIANT(wmemcpy)) wmemcpy(text, five, n); // BUG wmemcpy
  if (VARIANT(wmemmove)) wmemmove(text, five, n); // BUG wmemmove
  if (VARIANT(wmemset)) wmemset(text, 0, n); // BUG wmemset
  if (VARIANT(wmemcmp)) USE(wmemcmp(text, five, n)); // BUG wmemcmp
  if (VARIANT(wmemchr)) USE(wmemchr(text, L'z', n)); // BUG wmemchr
  if (VARIANT(wcscmp)) USE(wcscmp(text, five)); // BUG wcscmp
  if (VARIANT(wcsncmp)) USE(wcsncmp(text, five, n)); // BUG wcsncmp
  if (VARIANT(wcschr)) USE(wcschr(text, L'z')); // BUG wcschr
  if (VARIANT(wcsrchr)) USE(wcsrchr(text, L'z')); // BUG wcsrchr
  if (VARIANT(swprintf)) swprintf(text, n, L"%d", 12345); // BUG swprintf
  ESCAPE(text);
  free(text);
}
