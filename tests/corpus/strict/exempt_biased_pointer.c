// expect: clean
// flags: --strict
// no_sanitize("pointer-overflow") lets a function index from one block into another.
#include "corpus.h"

__attribute__((no_sanitize("pointer-overflow"))) NOINLINE char at(const char *base, long index) {
  return base[index];
}

int main(void) {
  char *first = heap_letters(48), *second = heap_letters(48);
  CHECK(at(first, HIDE((intptr_t)second - (intptr_t)first)) == 'a');
  free(first);
  free(second);
}
