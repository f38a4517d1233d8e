// expect: memory-leak
// The nodes of a ring point to each other, and nothing else points to them.
#include "corpus.h"

struct node {
  struct node *next;
};
struct node *volatile root;

NOINLINE void build_ring(int count) {
  struct node *first = NULL;
  for (int i = 0; i < count; i++) {
    struct node *node = malloc(sizeof *node); // BUG
    node->next = root;
    root = node;
    if (!first) first = node;
  }
  if (first) first->next = root;
}

int main(void) {
  build_ring(HIDE(3));
  TWIN(root = NULL, );
  forget();
}
