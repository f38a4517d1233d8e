// expect: clean
// flags: --strict
// A pointer that has gone back to its container, or never came from a member, is not held to one.
#include "corpus.h"

#include <setjmp.h>
#include <stddef.h>

struct inner {
  char tag[4];
  int value;
};

struct item {
  char name[8];
  char code[8];
  struct inner inner;
  char tail[4];
};

struct pair {
  char first[8], second[8];
} by_value, walked, *current;

struct item global, items[3];
char *cursor;

struct block {
  size_t size;
  char data[32];
  int after;
};

NOINLINE int sum(const char *bytes, size_t count) {
  int total = 0;
  while (count--) total += *bytes++;
  return total;
}

NOINLINE int from_first(char *name) { return ((struct item *)name)->inner.value; }

NOINLINE void wipe_from_code(char *code) {
  memset(code - offsetof(struct item, code), 1, sizeof(struct item));
}

NOINLINE int from_offset(char *member, size_t offset) {
  return ((struct item *)(member - offset))->inner.value;
}

NOINLINE size_t size_of_block(char *data) { return ((size_t *)data)[-1]; }
NOINLINE void clear(char *start, size_t size) { memset(start, 0, size); }
NOINLINE int take(struct pair pair) { return pair.second[HIDE(7)]; }
NOINLINE struct pair give(void) { return by_value; }

NOINLINE void jump_back(struct item *item) {
  jmp_buf buffer;
  char *volatile at = item->name;
  if (!setjmp(buffer)) {
    at = (char *)item;
    longjmp(buffer, 1);
  }
  USE(at[HIDE(20)]);
}

int main(void) {
  struct item *item = HIDE(calloc(1, sizeof *item));
  size_t whole = HIDE(sizeof *item);
  USE(sum(item->name, 8) + sum((char *)item, whole));
  int (*indirect)(const char *, size_t) = HIDE(&sum);
  USE(sum(item->name, 8) + indirect((char *)item, whole));
  USE(from_first(item->name) + from_offset(item->code, HIDE(offsetof(struct item, code))));
  wipe_from_code(item->code);
  clear(item->name, HIDE(16));
  jump_back(item);

  char *at = item->name;
  at = (char *)item;
  USE(at[whole - 1]);
  cursor = item->name;
  *HIDE(&cursor) = (char *)item + 1;
  USE(cursor[whole - 2]);
  free(item);

  struct item *longer = HIDE(calloc(1, sizeof *longer + 8));
  char *tail = longer->tail;
  tail[HIDE(11)] = 1;
  free(longer);

  struct block *block = HIDE(calloc(1, sizeof *block));
  USE(size_of_block(block->data));
  free(block);

  by_value = give();
  USE(take(by_value) + sum((char *)&walked, HIDE(sizeof walked)));
  struct inner inner = global.inner;
  memcpy(&global.inner, &inner, HIDE(sizeof inner));
  memcpy(&items[1], items, whole);
  USE(sum((char *)&items[1], whole) + sum((char *)items, whole));
}
