// expect: heap-buffer-overflow
// flags: --strict
// asan: misses, the field lies in another live block
// A small block is cast to a larger type, whose distant field lies in a neighbour.
#include "corpus.h"

enum { COUNT = 256, SIZE = 48 };

struct large {
  char near[SIZE];
  char gap[1920 - SIZE]; // a multiple of the likely distances between blocks: 64, 80, 96, 128
  char far;
};

NOINLINE char distant_field(const struct large *object) {
  return object->far; // BUG
}

char *volatile blocks[COUNT];

int main(void) {
  for (int i = 0; i < COUNT; i++) blocks[i] = calloc(1, TWIN(SIZE, sizeof(struct large)));
  USE(distant_field((struct large *)blocks[COUNT / 2]));
}
