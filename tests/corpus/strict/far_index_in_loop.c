// expect: heap-buffer-overflow|use-after-free
// flags: --strict
// variants: large small below next_base freed
// asan: by chance, the index may land in another block
// A loop learns its object's extent once, and must still see each access that leaves the object.
#include "corpus.h"

NOINLINE long gather(const char *table, const long *indices, int count) {
  long total = 0;
  for (int i = 0; i < count; i++) {
    total += table[indices[i]]; // BUG
  }
  return total;
}

int main(int argc, char **argv) {
  long size = VARIANT(small) ? 40 : 5000;
  char *first = HIDE(calloc(size, 1)), *second = HIDE(calloc(size, 1));
  long apart = HIDE((long)second - (long)first);
  long upward[] = {0, size - 1, 1, TWIN(apart, size / 2)};
  long downward[] = {0, -size / 2, size / 2 - 1, TWIN(-apart, -1)};
  if (VARIANT(large) || VARIANT(small)) USE(gather(first, upward, 4));
  if (VARIANT(below)) USE(gather(second + size / 2, downward, 4));
  if (VARIANT(next_base)) USE(gather(second, upward, 3) + gather(first, upward + 3, 1));
  for (int i = 0; VARIANT(freed) && i < HIDE(3); i++) {
    USE(first[HIDE(size - 1)]); // BUG freed
    if (i == TWIN(1, 2)) free(first), second = (free(second), NULL);
  }
  if (second) free(first), free(second);
}
