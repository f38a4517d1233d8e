// expect: clean
// The links of a std::map's nodes are written by the system's libstdc++ and read by inlined code.
#include <map>
int main() {
  std::map<char, int> seen;
  for (const char *c = "mississippi"; *c; c++) seen[*c]++;
  return seen['s'] != 4;
}
