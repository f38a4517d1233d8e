// Sums a list many times. Given an argument, it reads a node again after freeing it.
#include <stdio.h>
#include <stdlib.h>

struct node {
  struct node *next;
  long value, visits;
};

__attribute__((noinline)) long visit(struct node *node, long *total, int frees) {
  *total += node->value;
  if (*total % 2)
    node->visits += node->value % 3;
  if (frees)
    free(node);
  return node->value;
}

int main(int count, char **words) {
  struct node *list = NULL;
  for (long value = 0; value < 1000; value++) {
    struct node *node = malloc(sizeof *node);
    *node = (struct node){list, value, 0};
    list = node;
  }
  long total = 0;
  for (int round = 0; round < 20000; round++)
    for (struct node *node = list; node; node = node->next)
      total ^= visit(node, &total, count > 1);
  printf("%ld\n", total);
  for (struct node *next; list; list = next) {
    next = list->next;
    free(list);
  }
}
