// finds: use-of-uninitialized-value
// flags: --mode=uninit
#include <iostream>
#include <string>

struct Options {
  std::string name;
  bool is_verbose;
  explicit Options(const char *given) : name(given) {}
};

int main() {
  auto *options = new Options("demo");
  if (options->is_verbose)
    std::cout << options->name << '\n';
  delete options;
}
