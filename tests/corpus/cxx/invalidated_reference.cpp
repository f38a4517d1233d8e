// expect: use-after-free
// A reference into a vector is read after the vector has grown.
#include "corpus.h"

#include <vector>

int main() {
  std::vector<int> values{1, 2, 3};
  values.reserve(TWIN(3, 4));
  int &first = *HIDE(&values.front());
  values.push_back(4);
  USE(first); // BUG
}
