#include <vector>

int main() {
  std::vector<long> scores = {3, 1, 4};
  scores.pop_back();
  const long *first = scores.data();
  return first[2];
}
// finds: container-overflow
// flags: --strict
