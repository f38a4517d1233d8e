// expect: clean
// flags: -pthread
// Containers, streams, threads, array cookies and static objects are used as intended.
#include "corpus.h"

#include <map>
#include <memory>
#include <sstream>
#include <thread>
#include <vector>

struct alignas(128) Padded {
  std::string name = std::string(50, 'x');
};

static Padded *immortal = new Padded[2];
static std::vector<std::string> log_lines;
thread_local std::string scratch(100, 's');

int main() {
  std::map<int, std::shared_ptr<Padded>> table;
  for (int i = 0; i < 200; i++) table[i % 37] = std::make_shared<Padded>();
  std::thread([table] {
    std::ostringstream out;
    for (const auto &[key, value] : table) out << key << value->name << scratch;
    log_lines.push_back(out.str());
  }).join();
  delete[] HIDE(new Padded[3]);
  delete[] HIDE(new std::string[0]);
  CHECK(log_lines.size() == 1 && immortal[1].name.size() == 50);
}
