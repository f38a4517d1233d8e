// expect: double-free
// variants: small large realloc
// A freed block is freed again, or given to realloc.
#include "corpus.h"

int main(int argc, char **argv) {
  char *block = heap_letters(VARIANT(large) ? 4 << 20 : 24);
  TWIN(free(HIDE(block)), );
  churn(10, 24);
  if (VARIANT(small)) free(block); // BUG small
  if (VARIANT(large)) free(block); // BUG large
  if (VARIANT(realloc)) free(HIDE(realloc(block, 48))); // BUG realloc
}
