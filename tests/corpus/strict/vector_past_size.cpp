// expect: container-overflow
// flags: --strict
// asan: misses, libstdc++ does not annotate vectors by default
// A libstdc++ vector is read past its size but inside its capacity.
#include "corpus.h"

#include <vector>

int main() {
  std::vector<int> queue{4, 5, 6};
  queue.pop_back();
  USE(queue[HIDE(TWIN(2, 1))]); // BUG
}
