// expect: clean
// flags: --strict
// container_of, trailing arrays and clearing several members at once stay legal.
#include "corpus.h"

#include <stddef.h>

struct item {
  int key;
  char name[8];
  int a, b, c;
};

struct flexible {
  int length;
  char text[];
};

struct old_style {
  int length;
  char text[1];
};

struct zero_length {
  int length;
  char text[0];
};

int main(void) {
  struct item *item = HIDE(calloc(1, sizeof *item)), copy;
  char *name = HIDE(&item->name[0]);
  USE(((struct item *)(name - offsetof(struct item, name)))->key);
  USE(((struct item *)((char *)&item->b - offsetof(struct item, b)))->c);
  memset(&item->a, 0, sizeof *item - offsetof(struct item, a));
  memcpy(&copy.a, &item->a, 3 * sizeof(int));
  for (char *at = item->name; at != &item->name[8]; at++) *at = 'a';
  for (size_t i = 0; i < sizeof *item; i++) USE(((unsigned char *)item)[i]);
  free(item);

  struct flexible *flexible = HIDE(malloc(sizeof *flexible + 20));
  struct old_style *old = HIDE(malloc(offsetof(struct old_style, text) + 20));
  struct zero_length *zero = HIDE(malloc(sizeof *zero + 20));
  int last = HIDE(19);
  flexible->text[last] = old->text[last] = zero->text[last] = 'a';
  memset(flexible->text, 0, last + 1);
  memcpy(old->text, flexible->text, last + 1);
  free(flexible);
  free(old);
  free(zero);
}
