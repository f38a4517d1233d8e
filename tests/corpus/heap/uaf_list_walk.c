// expect: use-after-free
// A loop frees each node of a list and then reads its link.
#include "corpus.h"

struct node {
  struct node *next;
};

int main(void) {
  struct node *head = NULL;
  for (int i = 0; i < 3; i++) {
    struct node *node = HIDE(malloc(sizeof *node));
    node->next = head;
    head = node;
  }
  while (head) {
    struct node saved = *head;
    USE(saved.next);
    free(HIDE(head));
    head = TWIN(head->next, saved.next); // BUG
  }
}
