// expect: intra-object-overflow
// flags: --strict
// variants: first_sum first_cursor first_copy later_sum later_cursor
// asan: misses, the access stays inside the object
// A global's array members have their bounds, though clang folds their addresses to constants.
#include "corpus.h"

struct settings {
  char host[16], port[8];
  int retries;
} settings;

int main(int argc, char **argv) {
  int over = HIDE(TWIN(1, 0));
  char *host = settings.host, *port = settings.port;
  if (VARIANT(first_sum)) *(settings.host + (15 + over)) = ':'; // BUG first_sum
  if (VARIANT(first_cursor)) host[15 + over] = 1; // BUG first_cursor
  if (VARIANT(first_copy)) memcpy(settings.host, "0123456789abcdef", 16 + over); // BUG first_copy
  if (VARIANT(later_sum)) *(settings.port + (7 + over)) = 1; // BUG later_sum
  if (VARIANT(later_cursor)) USE(port[-over]); // BUG later_cursor
}
