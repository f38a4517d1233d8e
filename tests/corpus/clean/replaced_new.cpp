// expect: clean
// A program may define new and delete itself, on top of malloc and free.
#include "corpus.h"

#include <new>
#include <string>

static volatile int made;

void *operator new(size_t size) {
  made = made + 1;
  return malloc(size);
}

void operator delete(void *block) noexcept { free(block); }
void operator delete(void *block, size_t) noexcept { free(block); }

int main() {
  delete HIDE(new std::string(100, 'x'));
  CHECK(made == 2);
}
