// expect: use-after-free
// variants: plain array sized sized_array nothrow aligned aligned_array sized_aligned
// Each form of delete ends its block's life.
#include "corpus.h"

#include <new>

// Gives the block after `release` has freed it or, in the twin, a live one.
template <class Release> char *after(void *block, Release release) {
  static char live;
  ESCAPE(&live);
  release(HIDE(block));
  return TWIN(static_cast<char *>(block), &live);
}

int main(int argc, char **argv) {
  constexpr std::align_val_t wide{64};
  char *p = after(operator new(8), [](void *b) { operator delete(b); });
  if (VARIANT(plain)) USE(*p); // BUG plain
  p = after(operator new[](8), [](void *b) { operator delete[](b); });
  if (VARIANT(array)) USE(*p); // BUG array
  p = after(operator new(8), [](void *b) { operator delete(b, 8); });
  if (VARIANT(sized)) USE(*p); // BUG sized
  p = after(operator new[](8), [](void *b) { operator delete[](b, 8); });
  if (VARIANT(sized_array)) USE(*p); // BUG sized_array
  p = after(operator new(8, std::nothrow), [](void *b) { operator delete(b, std::nothrow); });
  if (VARIANT(nothrow)) USE(*p); // BUG nothrow
  p = after(operator new(8, wide), [](void *b) { operator delete(b, wide); });
  if (VARIANT(aligned)) USE(*p); // BUG aligned
  p = after(operator new[](8, wide), [](void *b) { operator delete[](b, wide); });
  if (VARIANT(aligned_array)) USE(*p); // BUG aligned_array
  p = after(operator new(8, wide), [](void *b) { operator delete(b, 8, wide); });
  if (VARIANT(sized_aligned)) USE(*p); // BUG sized_aligned
}
