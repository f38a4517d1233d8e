// expect: new-delete-type-mismatch
// A block from aligned new is released by the delete that takes no alignment.
#include "corpus.h"

#include <new>

int main() {
  constexpr std::align_val_t wide{128};
  void *block = HIDE(operator new(128, wide));
  TWIN(operator delete(block), operator delete(block, wide)); // BUG
}
