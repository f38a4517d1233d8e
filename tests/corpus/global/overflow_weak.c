// expect: global-buffer-overflow
// asan: misses, it gives a weak global no red zones
// A weak definition that nothing replaces has red zones like any other.
#include "corpus.h"

__attribute__((weak)) char name[10] = "weak";

int main(void) {
  USE(HIDE(&name[0])[TWIN(10, 9)]); // BUG
}
