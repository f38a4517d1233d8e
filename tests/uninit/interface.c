// expect: use-of-uninitialized-value
// variants: poison check allocated
// The program says itself what is initialised.
#include "corpus.h"
#include <sanitizer/msan_interface.h>

#if !__has_feature(memory_sanitizer)
#error "programs test for this"
#endif

__attribute__((no_sanitize("memory"), noinline)) void exempt(int *from, int *to) {
  if (*from) USE(1);
  *to = *from;
}

int main(int argc, char **argv) {
  int *numbers = HIDE((int *)malloc(4 * sizeof *numbers));
  exempt(&numbers[0], &numbers[1]);
  CHECK(__msan_test_shadow(numbers, 16) == 0 && __msan_test_shadow(numbers + 1, 12) == 4);
  __msan_unpoison(numbers, 8);
  if (numbers[0] == numbers[1]) USE(1);
  numbers[2] = 0;
  if (VARIANT(poison)) {
    __msan_poison(&numbers[2], 4);
    TWIN(, __msan_unpoison(&numbers[2], 4));
    if (numbers[2]) abort(); // BUG poison
  }
  if (VARIANT(check)) __msan_check_mem_is_initialized(numbers, TWIN(16, 12)); // BUG check
  if (VARIANT(allocated)) {
    __msan_allocated_memory(&numbers[TWIN(2, 3)], 4);
    if (numbers[2]) USE(1); // BUG allocated
  }
  free(numbers);
}
