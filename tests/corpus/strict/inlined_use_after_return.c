// expect: stack-use-after-return|stack-use-after-scope
// flags: --strict
// asan: misses at -O2, the read is folded away before it instruments
// A pointer to a dead local is read after the function that owned it was inlined.
#include "corpus.h"

struct view {
  const int *first;
};

static struct view make_view(int seed) {
  TWIN(, static) int local;
  local = seed * 3;
  struct view view = {&local};
  return view;
}

int main(int argc, char **argv) {
  struct view view = make_view(argc);
  printf("%d\n", *view.first); // BUG
}
