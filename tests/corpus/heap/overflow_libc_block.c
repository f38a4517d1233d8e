// expect: heap-buffer-overflow
// A block that libc allocated for the program has red zones too.
#include "corpus.h"

int main(void) {
  char *text;
  int length = asprintf(&text, "%d", 12345);
  USE(text[length + TWIN(1, 0)]); // BUG
  free(text);
}
