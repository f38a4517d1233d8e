// expect: use-of-uninitialized-value
// variants: argument result pair by_value sum flag vector realloc_tail reused_local after_jump
// A value stays unset through calls, copies and arithmetic, until it is used.
#include "corpus.h"
#include <setjmp.h>

struct pair { long set, unset; };
struct large { long set[7], unset; };
static volatile long kept;
static jmp_buf back;

NOINLINE void test(long value) {
  if (value > 3) USE(1); // BUG
}
NOINLINE long give(int sets) {
  long value;
  if (sets) value = kept;
  return value;
}
NOINLINE struct pair give_pair(int sets) { return (struct pair){1, give(sets)}; }
NOINLINE void take_large(struct large it) { test(it.unset); }
NOINLINE void leap(void) { longjmp(back, 1); }

int main(int argc, char **argv) {
  int sets = HIDE(TWIN(0, 1));
  if (VARIANT(argument)) {
    long value;
    if (sets) value = kept;
    test(value);
  }
  if (VARIANT(result)) test(give(sets));
  if (VARIANT(pair)) test(give_pair(sets).set), test(give_pair(sets).unset);
  if (VARIANT(by_value)) {
    struct large it;
    if (sets) it.unset = 1;
    take_large(it);
  }
  if (VARIANT(sum)) kept = give(sets) * 3 + 1, test(kept);
  if (VARIANT(flag)) kept = give(sets) > 3, test(kept * 9);
  if (VARIANT(vector)) {
    int *numbers = malloc(64 * sizeof *numbers), total = 0;
    for (int i = 0; i < 63 + sets; i++) numbers[i] = i;
    for (int i = 0, count = HIDE(64); i < count; i++) total += numbers[i];
    test(total), free(numbers);
  }
  if (VARIANT(realloc_tail)) {
    long *numbers = realloc(calloc(2, 8), 32);
    test(numbers[1]), test(numbers[2 - sets]), free(numbers);
  }
  for (int round = 0; VARIANT(reused_local) && round < 2; round++) {
    long numbers[4];
    if (!round || sets) numbers[HIDE(2)] = 1;
    test(numbers[HIDE(2)]);
  }
  if (VARIANT(after_jump)) {
    long numbers[4];
    numbers[HIDE(sets)] = 1;
    if (!setjmp(back)) leap();
    test(numbers[HIDE(1)]);
  }
}
