// expect: memory-leak
// flags: --strict
// asan: misses, it takes the stale copy for a root
// A dead copy of a lost block's address sits in a later frame's unwritten buffer.
#include "corpus.h"

NOINLINE static void lose(void) {
  void *block = malloc(77); // BUG
  void *volatile *copies = __builtin_alloca(512 * sizeof(void *) + (block == 0));
  for (int i = 0; i < 512; i++) copies[i] = block;
  TWIN(, free(block));
}

NOINLINE static void quit(int extra) {
  char *note = __builtin_alloca(4096 + extra);
  ESCAPE(note);
  exit(0);
}

int main(int argc, char **argv) {
  lose();
  quit(argc);
}
