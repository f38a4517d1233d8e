// expect: clean
// These everyday idioms trip tools with per-object or per-member bounds, or naive libc wrappers.
#include "corpus.h"

#include <malloc.h>
#include <stddef.h>

struct link {
  struct link *next;
};

struct item {
  int key;
  struct link link;
  int a, b, c;
};

struct old_style {
  int length;
  char text[1];
};

__attribute__((section("plugins"), used)) static const int first = 1;
__attribute__((section("plugins"), used)) static const int second = 2;
extern const int __start_plugins[], __stop_plugins[];
void *volatile interior;

int main(void) {
  int sum = 0;
  struct item *item = HIDE(calloc(1, sizeof *item));
  struct link *link = HIDE(&item->link);
  sum += ((struct item *)((char *)link - offsetof(struct item, link)))->key; // container_of
  memset(&item->a, 0, sizeof *item - offsetof(struct item, a)); // clears several members
  int *end = HIDE((int *)(item + 1));
  sum += end[-2]; // back from one past the end
  uintptr_t tagged = HIDE((uintptr_t)item | 1);
  free((void *)(tagged & ~(uintptr_t)1)); // low-bit tag

  struct old_style *old = HIDE(malloc(sizeof *old + 20));
  for (int i = 0; i < 20; i++) old->text[i] = 'a'; // trailing [1] array
  free(old);

  char *raw = heap_letters(3), out[8];
  memcpy(raw, "a,c", 3); // no terminator
  snprintf(out, sizeof out, "%.*s", 3, raw);
  sum += memchr(raw, ',', HIDE(100)) == 0; // stops at the match
  sum += strncmp(raw, "b", HIDE(100)) == 0; // stops at the difference
  memset(raw, 0, malloc_usable_size(raw));
  free(raw);

  for (const int *p = __start_plugins; p < __stop_plugins; p++) sum += *p; // linker set
  interior = (char *)malloc(64) + 16; // reachable only through an interior pointer
  CHECK(sum == 3 && strcmp(out, "a,c") == 0);
}
