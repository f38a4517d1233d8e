// expect: memory-leak
// A global is overwritten a hundred times, and all but the last block are lost at one site.
#include "corpus.h"

char *volatile latest;

int main(void) {
  for (int i = 0; i < HIDE(100); i++) {
    TWIN(, free(latest));
    latest = malloc(32); // BUG
  }
  forget();
}
