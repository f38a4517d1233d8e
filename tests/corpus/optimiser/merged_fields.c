// expect: heap-buffer-overflow
// variants: second last
// Fields reached through one pointer share a check, and the first bad one is named at its own line.
#include "corpus.h"

struct header {
  long id;
  int length;
  short flags;
  char kind;
};

NOINLINE void inspect(const struct header *header) {
  USE(header->id > 0);
  USE(header->length > 0); // BUG second
  USE(header->flags > 0);
  USE(header->kind); // BUG last
}

int main(int argc, char **argv) {
  void *block = heap_letters(TWIN(VARIANT(second) ? 8 : 14, 15));
  inspect(block);
  free(block);
}
