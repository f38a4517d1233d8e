// expect: use-of-uninitialized-value
// variants: field element tested compared difference chosen passed in_library
// An unset pointer is found at each kind of use, though optimised code keeps no mask for it.
#include "corpus.h"

struct node {
  long number;
  struct node *next;
};

NOINLINE long number_of(struct node *node) {
  return node->number; // BUG passed
}

int main(int argc, char **argv) {
  struct node *node = HIDE((struct node *)malloc(sizeof *node));
  node->number = 0;
  TWIN(, node->next = node);
  if (VARIANT(field)) USE(node->next->next); // BUG field
  if (VARIANT(element)) node->next[HIDE(0)].number = 1; // BUG element
  if (VARIANT(tested))
    if (node->next) USE(1); // BUG tested
  if (VARIANT(compared))
    if (node->next + 1 > node) USE(1); // BUG compared
  if (VARIANT(difference))
    if (node->next - node > 2) USE(1); // BUG difference
  if (VARIANT(chosen)) printf("%.0d", node->next ? 0 : argc); // BUG chosen
  if (VARIANT(passed)) USE(number_of(node->next));
  if (VARIANT(in_library)) USE(strlen((char *)node->next)); // BUG in_library
  free(node);
}
