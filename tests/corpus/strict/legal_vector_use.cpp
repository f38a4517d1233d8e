// expect: clean
// flags: --strict
// Growing, shrinking, swapping and moving vectors touches nothing beyond their size.
#include "corpus.h"

#include <algorithm>
#include <vector>

int main() {
  std::vector<char> bytes, other(3, 'x');
  for (int i = 0; i < 100; i++) bytes.push_back(i);
  bytes.erase(bytes.begin() + 5, bytes.begin() + 50);
  bytes.insert(bytes.begin(), 7, 'a');
  bytes.reserve(1000);
  bytes.resize(333);
  memset(bytes.data(), 1, bytes.size());
  bytes.swap(other);
  other.shrink_to_fit();
  bytes.clear();
  bytes.assign(other.begin(), other.end());
  std::vector<char> moved = std::move(bytes);
  CHECK(std::count(moved.begin(), moved.end(), 1) == 333);
}
