// expect: double-free
// A class that owns a raw pointer is copied, and both copies delete it.
#include "corpus.h"

struct Buffer {
  Buffer() : bytes(HIDE(new char[16])) {}
  Buffer(const Buffer &other) : bytes(HIDE(TWIN(other.bytes, new char[16]))) {}
  ~Buffer() { delete[] bytes; } // BUG
  char *bytes;
};

int main() {
  Buffer original;
  Buffer copy = original;
}
