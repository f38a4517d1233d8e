// expect: clean
// The system's libstdc++ sets a stream's state and the values that it extracts.
#include <iostream>
#include <sstream>
#include <string>
int main() {
  std::istringstream in("pears 3\nplums 12\n");
  std::string name;
  int count, total = 0;
  while (in >> name >> count) total += count;
  std::cout << name << ' ' << total << '\n';
  return total != 15;
}
