// expect: memory-leak
// A lost block is the only way to a second one, and the report leads with the first.
#include "corpus.h"

struct owner {
  char *name;
};
struct owner *volatile root;

NOINLINE void build(void) {
  root = malloc(sizeof *root); // BUG
  root->name = heap_letters(100);
}

int main(void) {
  build();
  TWIN(root = NULL, );
  forget();
}
