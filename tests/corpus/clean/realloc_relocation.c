// expect: clean
// Pointers into a block are moved by the distance between its old and new addresses.
#include "corpus.h"

int main(void) {
  char *buffer = heap_letters(16), *cursor = buffer + 10;
  for (size_t size = 32; size <= 1 << 20; size *= 2) {
    char *moved = realloc(buffer, size);
    cursor += moved - buffer;
    buffer = moved;
    CHECK(*cursor == 'a');
    cursor[1] = 'b';
  }
  free(buffer);
}
