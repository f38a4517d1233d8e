// expect: heap-buffer-overflow
// variants: load store
// In a loop vectorised with masks, a lane past the block is a bug only when it is switched on.
#include "corpus.h"

#ifdef __x86_64__
#define WITH_MASKS __attribute__((target_clones("avx2", "default")))
#else
#define WITH_MASKS NOINLINE
#endif

WITH_MASKS int sum_chosen(const int *restrict values, const int *restrict chosen, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++)
    if (chosen[i]) sum += values[i]; // BUG load
  return sum;
}

WITH_MASKS void set_chosen(int *restrict values, const int *restrict chosen, int count) {
  for (int i = 0; i < count; i++)
    if (chosen[i]) values[i] = i; // BUG store
}

int main(int argc, char **argv) {
  int *values = HIDE(calloc(61, sizeof(int))), chosen[64] = {0};
  chosen[57] = chosen[TWIN(61, 60)] = 1;
  if (VARIANT(load)) USE(sum_chosen(values, chosen, HIDE(64)));
  if (VARIANT(store)) set_chosen(values, chosen, HIDE(64));
  free(values);
}
