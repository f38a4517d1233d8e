// expect: stack-use-after-scope
// flags: -std=c++17
// asan: misses, clang gives a by-value argument no scope
// A view into a short string that was passed by value is read after the parameter has gone.
#include "corpus.h"

#include <string>
#include <string_view>

NOINLINE std::string_view extension(TWIN(std::string, std::string_view) path) {
  return std::string_view(path).substr(path.rfind('.') + 1);
}

int main() {
  std::string_view kind = extension("song.ogg");
  USE(*kind.data()); // BUG
}
