// expect: use-of-uninitialized-value
// Extraction from an empty stream leaves its target unwritten, and the program branches on it.
#include <cstdio>
#include <sstream>
#include <string>
static void apply_margin(const std::string &text) {
  std::istringstream in(text);
  int margin;
  in >> margin;
  if (margin > 10) std::puts("wide"); // BUG
}
int main() {
  apply_margin("");
  return 0;
}
