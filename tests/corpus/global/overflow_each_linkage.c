// expect: global-buffer-overflow
// variants: external internal zeroed constant literal local_static large aligned
// The byte after a global is touched through a pointer, for each way of defining one.
#include "corpus.h"

char external[13] = "external";
static char internal[16] = "internal";
char zeroed[7], large[100000];
const char constant[32] = "constant";
_Alignas(32) char aligned[32];

int main(int argc, char **argv) {
  static char local_static[5];
  int over = TWIN(1, 0);
  if (VARIANT(external)) HIDE(&external[12])[over] = 1; // BUG external
  if (VARIANT(internal)) HIDE(&internal[15])[over] = 1; // BUG internal
  if (VARIANT(zeroed)) HIDE(&zeroed[6])[over] = 1; // BUG zeroed
  if (VARIANT(constant)) USE(HIDE(&constant[31])[over]); // BUG constant
  if (VARIANT(literal)) USE(HIDE(&"four"[4])[over]); // BUG literal
  if (VARIANT(local_static)) HIDE(&local_static[4])[over] = 1; // BUG local_static
  if (VARIANT(large)) HIDE(&large[99999])[over] = 1; // BUG large
  if (VARIANT(aligned)) HIDE(&aligned[31])[over] = 1; // BUG aligned
}
