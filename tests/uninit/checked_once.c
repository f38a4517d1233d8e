// expect: use-of-uninitialized-value
// variants: other_arm next_turn other_half empty_copy
// One use of a value must not excuse another that it says nothing of.
#include "corpus.h"

NOINLINE void other_arm(long value, int first) {
  if (first && value == 1) USE(1);
  USE(2);
  if (value == 2) USE(3); // BUG other_arm
}

NOINLINE void next_turn(const int *numbers, int count) {
  for (int i = 0; i < count; i++)
    if (numbers[i]) USE(i); // BUG next_turn
}

NOINLINE void other_half(unsigned long word) {
  if ((unsigned)word == 5) USE(1);
  if (word >> 32 == 5) USE(2); // BUG other_half
}

NOINLINE void empty_copy(char *to, char *from, size_t size) {
  memcpy(to, from, size);
  USE(*from); // BUG empty_copy
}

int main(int argc, char **argv) {
  unsigned long *words = HIDE((unsigned long *)TWIN(malloc(16), calloc(2, 8)));
  *(int *)words = 0;
  ESCAPE(words);
  if (VARIANT(other_arm)) other_arm(words[1], HIDE(0));
  if (VARIANT(next_turn)) next_turn((int *)words, HIDE(2));
  if (VARIANT(other_half)) other_half(words[0]);
  if (VARIANT(empty_copy)) empty_copy(*argv, TWIN((char *)words[1], *argv), HIDE(0));
  free(words);
}
