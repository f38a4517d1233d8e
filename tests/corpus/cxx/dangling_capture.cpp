// expect: stack-use-after-return
// A lambda that captured a local by reference is called after its maker has returned.
#include "corpus.h"

#include <functional>

std::function<int()> reader;

NOINLINE void install_reader(int value) {
  reader = [TWIN(&value, value)] { return value; }; // BUG
}

int main() {
  install_reader(HIDE(3));
  USE(reader());
}
