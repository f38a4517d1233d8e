// expect: stack-use-after-scope
// A reference to a temporary is read after its full expression has ended.
#include "corpus.h"

NOINLINE const int &same(const int &value) { return *HIDE(&value); }

int main(int argc, char **) {
  const int &count = same(TWIN(argc + 1, argc));
  USE(count); // BUG
}
