// expect: intra-object-overflow
// flags: --strict
// variants: cursor backward volatile_cursor global_cursor choice callee callee_copy cast last
// asan: misses, the access stays inside the object
// A pointer keeps the bounds of its array member while it is stored, moved, cast and passed on.
#include "corpus.h"

struct login {
  long id;
  char user[12], group[12];
  int level;
  int recent[4];
};

struct wide_text {
  char text[16];
};

char *published;

NOINLINE void put(char *to, int index) {
  to[index] = 'x'; // BUG callee
}

static void put_digits(char *to, size_t count) {
  memcpy(to, "0123456789abcdef", count); // BUG callee_copy
}

static void pass_on(char *to, size_t count) { put_digits(to + 2, count - 2); }

int main(int argc, char **argv) {
  struct login *login = HIDE(calloc(1, sizeof *login));
  int count = HIDE(TWIN(13, 12)), below = HIDE(TWIN(-1, 0));
  if (VARIANT(cursor))
    for (char *at = login->user; count--;) *at++ = 'u'; // BUG cursor
  if (VARIANT(backward))
    for (char *at = &login->group[12]; count--;) USE(*--at); // BUG backward
  if (VARIANT(volatile_cursor))
    for (char *volatile at = login->user; count--; at++) USE(*at); // BUG volatile_cursor
  if (VARIANT(global_cursor))
    for (published = login->user; count--; published++) *published = 1; // BUG global_cursor
  if (VARIANT(choice)) (HIDE(1) ? login->user : argv[0])[count - 1] = 1; // BUG choice
  if (VARIANT(callee)) put((char *)login, count + 8), put(login->user, count - 1);
  if (VARIANT(callee_copy)) pass_on(login->user, count);
  if (VARIANT(cast)) ((struct wide_text *)login->user)->text[count - 1] = 1; // BUG cast
  if (VARIANT(last)) login->recent[below] = 1; // BUG last
  ESCAPE(login);
  free(login);
}
