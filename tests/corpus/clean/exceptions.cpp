// expect: clean
// Destructors use their locals while exceptions are thrown, rethrown and carried in pointers.
#include "corpus.h"

#include <exception>
#include <stdexcept>
#include <string>

static int destroyed;

struct Guard {
  char note[40];
  ~Guard() {
    memset(HIDE(&note[0]), 0, sizeof note);
    scrub_stack();
    destroyed++;
  }
};

NOINLINE void descend(int depth) {
  char *sized = (char *)__builtin_alloca(HIDE(depth + 1));
  ESCAPE(sized);
  if (!depth) throw std::runtime_error(std::string(100, 'x'));
  if (depth % 2) return descend(depth - 1);
  Guard guard;
  try {
    descend(depth - 1);
  } catch (const std::runtime_error &) {
    if (depth % 4) throw;
    std::rethrow_exception(std::current_exception());
  }
}

int main() {
  for (int i = 0; i < 100; i++) {
    try {
      descend(12);
    } catch (const std::exception &error) {
      CHECK(strlen(error.what()) == 100);
    }
    scrub_stack();
  }
  CHECK(destroyed == 600);
}
