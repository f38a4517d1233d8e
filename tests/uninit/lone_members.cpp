// expect: use-of-uninitialized-value
// variants: flag letter copied_flag on_heap printed
// A constructor forgets one byte, beside a member that the system's libstdc++ writes.
#include "corpus.h"
#include <memory>
#include <sstream>
#include <string>

struct Options {
  std::string name;
  int width = 80;
  bool is_verbose TWIN(, = false);
  char before = '<', separator TWIN(, = ','), after = '>';
  Options() { name.append(HIDE(40), 'x'); }
};

NOINLINE Options copy_of(const Options &options) { return options; }

int main(int argc, char **argv) {
  Options options;
  if (VARIANT(flag) && options.is_verbose) USE(1); // BUG flag
  if (VARIANT(letter) && options.separator == ';') USE(1); // BUG letter
  if (VARIANT(copied_flag) && copy_of(options).is_verbose) USE(1); // BUG copied_flag
  if (VARIANT(on_heap) && std::make_unique<Options>()->separator == ';') USE(1); // BUG on_heap
  if (VARIANT(printed)) std::ostringstream() << int(options.separator); // BUG printed
}
