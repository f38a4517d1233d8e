// expect: memory-leak
// A pointer inside a freed block keeps nothing alive, even while that block is pointed to.
#include "corpus.h"

char **volatile table;

NOINLINE void build(void) {
  table = calloc(8, sizeof *table);
  table[5] = malloc(40); // BUG
}

int main(void) {
  build();
  TWIN(, free(table[5]));
  free(table);
  forget();
}
