// expect: heap-buffer-overflow
// variants: wcslen wcsnlen wcsdup wcscpy wcsncpy wcscat wcsncat mbstowcs wcstombs
// A wide-string function runs one character past a block.
#include "corpus.h"

#include <wchar.h>

int main(int argc, char **argv) {
  wchar_t *text = HIDE(calloc(5, sizeof *text)), *out = HIDE(calloc(TWIN(4, 5), sizeof *out));
  const wchar_t *four = HIDE(&L"1234"[0]);
  char *narrow = heap_letters(TWIN(4, 5));
  wmemset(text, L'a', TWIN(5, 4));
  if (VARIANT(wcslen)) USE(wcslen(text)); // BUG wcslen
  if (VARIANT(wcsnlen)) USE(wcsnlen(text, 6)); // BUG wcsnlen
  if (VARIANT(wcsdup)) free(HIDE(wcsdup(text))); // BUG wcsdup
  if (VARIANT(wcscpy)) wcscpy(out, four); // BUG wcscpy
  if (VARIANT(wcsncpy)) wcsncpy(out, four, 5); // BUG wcsncpy
  if (VARIANT(wcscat)) wcscat(out, four); // BUG wcscat
  if (VARIANT(wcsncat)) wcsncat(out, four, 4); // BUG wcsncat
  if (VARIANT(mbstowcs)) USE(mbstowcs(out, "1234", 5)); // BUG mbstowcs
  if (VARIANT(wcstombs)) USE(wcstombs(narrow, four, 5)); // BUG wcstombs
  free(text);
  free(out);
  free(narrow);
}
