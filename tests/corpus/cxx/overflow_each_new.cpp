// expect: heap-buffer-overflow
// variants: scalar array nothrow nothrow_array aligned aligned_array aligned_nothrow
// Each form of new gives a block that ends exactly where it was asked to.
#include "corpus.h"

#include <new>

struct alignas(64) Line {
  char bytes[64];
};

template <class T> char *edge(T *object, int count = 1) {
  static void *volatile reachable __attribute__((unused));
  reachable = object;
  return HIDE(reinterpret_cast<char *>(object + count)) - TWIN(0, 1);
}

int main(int argc, char **argv) {
  if (VARIANT(scalar)) *edge(new int) = 1; // BUG scalar
  if (VARIANT(array)) *edge(new int[5], 5) = 1; // BUG array
  if (VARIANT(nothrow)) *edge(new (std::nothrow) int) = 1; // BUG nothrow
  if (VARIANT(nothrow_array)) *edge(new (std::nothrow) int[5], 5) = 1; // BUG nothrow_array
  if (VARIANT(aligned)) *edge(new Line) = 1; // BUG aligned
  if (VARIANT(aligned_array)) *edge(new Line[3], 3) = 1; // BUG aligned_array
  if (VARIANT(aligned_nothrow)) *edge(new (std::nothrow) Line) = 1; // BUG aligned_nothrow
}
