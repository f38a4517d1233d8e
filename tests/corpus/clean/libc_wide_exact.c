// expect: clean
// flags: -fno-builtin
// The wide functions are given exactly enough room, or a generous limit they never reach.
#include "corpus.h"

#include <wchar.h>

int main(void) {
  wchar_t *text = wcsdup(L"hello"), *out = calloc(6, sizeof *out), *raw = calloc(5, sizeof *raw);
  char *narrow = heap_letters(6);
  CHECK(wmemcpy(raw, text, 5) && wmemset(out, L'a', 6) && wmemmove(out + 1, out, 5));
  CHECK(wcslen(text) == 5 && wcsnlen(raw, 5) == 5 && wcsnlen(text, 100) == 5);
  CHECK(!wmemcmp(raw, text, 5) && !wcsncmp(raw, text, 5) && !wcscmp(text, L"hello"));
  CHECK(wmemchr(raw, L'o', 5) == raw + 4 && !wcschr(text, L'z') && wcsrchr(text, L'h') == text);
  CHECK(wcscpy(out, text) && wcsncpy(out + 1, raw, 5) && wcsncpy(out, L"h", 6));
  CHECK(!wcscmp(wcscat(out, text + 1), text));
  out[0] = 0;
  CHECK(!wcscmp(wcsncat(out, raw, 5), text));
  CHECK(swprintf(out, 6, L"%.5ls", raw) == 5 && swprintf(out, 6, L"%s", "too long") == -1);
  CHECK(mbstowcs(out, "hello", 6) == 5 && mbstowcs(NULL, "hello", 0) == 5);
  CHECK(wcstombs(narrow, text, 6) == 5 && snprintf(narrow, 6, "%.5ls", raw) == 5);
  free(text), free(out), free(raw), free(narrow);
}
