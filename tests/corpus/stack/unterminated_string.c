// expect: stack-buffer-overflow
// variants: short long wide loop vla
// asan: by chance, since the bytes that were never set may be 0
// unset first: the loop tests the bytes that were never set
// A local that is given no terminator is measured as a string.
#include "corpus.h"

#include <wchar.h>

int main(int argc, char **argv) {
  size_t copied = HIDE(TWIN(3, 4));
  if (VARIANT(short)) {
    char code[4];
    strncpy(code, "abc", copied);
    USE(strlen(code)); // BUG short
  } else if (VARIANT(long)) {
    char path[4096];
    strncpy(path, "abc", copied);
    USE(strlen(HIDE(&path[0]))); // BUG long
  } else if (VARIANT(wide)) {
    wchar_t name[8];
    wcsncpy(name, L"abc", copied);
    USE(wcslen(name)); // BUG wide
  } else if (VARIANT(loop)) {
    char word[16];
    for (size_t i = 0; i < copied; i++)
      word[i] = "abc"[i];
    for (size_t i = 0; word[i]; i++) // BUG loop
      USE(i);
  } else {
    char line[HIDE(40)];
    strncpy(line, "abc", copied);
    USE(strlen(HIDE(&line[0]))); // BUG vla
  }
}
