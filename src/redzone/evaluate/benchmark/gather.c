/* Loads at indices that come from memory, whose checks cannot be merged or hoisted. */
#include "bench.h"

__attribute__((noinline)) uint64_t gather(const uint32_t *table, const uint32_t *indices, size_t count) {
  uint64_t total = 0;
  for (size_t i = 0; i < count; i++) total += table[indices[i]];
  return total;
}

int main(void) {
  enum { COUNT = 1 << 16 };
  uint32_t *table = malloc(COUNT * sizeof *table), *indices = malloc(COUNT * sizeof *indices);
  CHECK(table && indices);
  for (int i = 0; i < COUNT; i++) table[i] = rnd(1000), indices[i] = rnd(COUNT);
  for (int round = 0; round < 15000; round++) {
    table[round]++;
    sum_int(gather(table, indices, COUNT));
  }
  free(table), free(indices);
  return sum_print();
}
