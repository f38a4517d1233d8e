// expect: clean
// Computed gotos, jumps into and out of scopes and loops with two entries keep locals valid.
#include "corpus.h"

NOINLINE int interpret(const unsigned char *code) {
  static void *const handlers[] = {&&push, &&add, &&halt};
  int stack[4], *top = HIDE(&stack[0]);
  goto *handlers[*code++];
push:
  *top++ = *code++;
  goto *handlers[*code++];
add:
  top--;
  top[-1] += top[0];
  goto *handlers[*code++];
halt:
  return top[-1];
}

NOINLINE void jump_around(int rounds) {
  if (rounds % 2) goto inside;
again:;
  {
    char skipped[20];
    ESCAPE(skipped);
  inside:
    HIDE(&skipped[0])[19] = 1;
    char sized[rounds + 1];
    HIDE(&sized[0])[rounds] = 1;
    if (rounds--) goto again;
  }
}

NOINLINE void disjoint_scopes(void) {
  for (int i = 0; i < HIDE(6); i++) {
    if (i % 2) {
      char small[3];
      memset(HIDE(&small[0]), 0, sizeof small);
    } else {
      char large[300];
      memset(HIDE(&large[0]), 0, sizeof large);
    }
  }
}

int main(void) {
  CHECK(interpret((const unsigned char[]){0, 4, 0, 5, 1, 2}) == 9);
  jump_around(HIDE(5));
  jump_around(HIDE(4));
  disjoint_scopes();
  scrub_stack();
}
