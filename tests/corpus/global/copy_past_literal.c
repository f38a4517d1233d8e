// expect: global-buffer-overflow
// A copy takes its length from the destination, and the source is a shorter string literal.
#include "corpus.h"

int main(void) {
  char name[16];
  memcpy(name, "short", HIDE(TWIN(sizeof name, sizeof "short"))); // BUG
  ESCAPE(name);
}
