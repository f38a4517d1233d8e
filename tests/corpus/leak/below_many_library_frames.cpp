// expect: memory-leak
// variants: containers regex prebuilt
// However many frames a library puts below the program's line, with frame pointers or without.
#include "corpus.h"
#include <map>
#include <new>
#include <regex>
#include <string>
#include <vector>

using Index = std::map<int, std::map<int, std::vector<std::string>>>;

NOINLINE void copy_containers() {
  Index index;
  index[1][1].push_back(std::string(50, 'x'));
  Index copy(index); // BUG containers
  TWIN(new (&copy[1][1][0]) std::string(), );
}

NOINLINE void compile_pattern() {
  std::regex pattern(std::string(60, 'a') + "[b-d]"); // BUG regex
  TWIN(new (&pattern) std::regex(), );
}

NOINLINE void grow_string() {
  static std::string title;
  title.append(200, '='); // BUG prebuilt
  TWIN(new (&title) std::string(), );
}

int main(int argc, char **argv) {
  if (VARIANT(containers)) copy_containers();
  if (VARIANT(regex)) compile_pattern();
  if (VARIANT(prebuilt)) grow_string();
  forget();
}
