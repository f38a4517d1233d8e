// expect: clean
// flags: -std=c++17
// Objects are passed by value in loops, in branches, as aggregates, and past exceptions.
#include "corpus.h"

#include <string>

struct Empty {
  ~Empty() { USE(this); }
};
struct Named : std::string, Empty {};
struct Pair {
  std::string first, rest[3];
};

NOINLINE size_t length(std::string text) { return strlen(text.c_str()); }
NOINLINE size_t length(Named named) { return strlen(named.c_str()); }
NOINLINE size_t length(Pair pair) { return pair.first.size() + pair.rest[2].size(); }
NOINLINE const char *start(std::string text) { return text.c_str(); }

NOINLINE std::string checked(int number) {
  if (number % 3 == 0)
    throw number;
  return "abc";
}

int main() {
  size_t total = 0;
  for (int i = 0; i < 6; i++) {
    total += HIDE(i) % 2 ? length(std::string("a")) : 0;
    total += length(HIDE(i) % 2 ? std::string("ab") : std::string("abcd"));
    total += strlen(start("until the ;"));
    try {
      total += length(Pair{"a", {checked(i)}}) + length(Named{checked(i + 1), {}});
    } catch (int) {
      total += length(std::string("x"));
    }
  }
  CHECK(total == 3 + 18 + 66 + 2 * 4 + 4);
}
