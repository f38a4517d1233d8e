// expect: clean
// flags: --strict
// A pointer one past the end of an object still belongs to it, in every region.
#include "corpus.h"

char global[32], next_global[32];

NOINLINE void walk_back(char *end, int size) {
  for (int i = 1; i <= size; i++) end[-i] = i;
  memset(end - size, 0, size);
}

int main(void) {
  char local[32], sized[HIDE(32)];
  walk_back(HIDE(local + 32), 32);
  walk_back(HIDE(sized + 32), 32);
  walk_back(HIDE(global + 32), 32);
  for (int size = 1; size <= 300; size++) {
    char *block = heap_letters(size), *neighbour = heap_letters(size);
    walk_back(HIDE(block + size), size);
    free(block);
    free(neighbour);
  }
}
