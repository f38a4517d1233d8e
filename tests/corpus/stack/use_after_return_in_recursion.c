// expect: stack-use-after-return
// variants: deep bushy late
// A returned buffer is read at the bottom of a recursion, whose live frames must not take its slot.
#include "corpus.h"

char *volatile label, *volatile scratch;

NOINLINE void make_label(void) {
  TWIN(, static) char text[16] = "old";
  label = text;
}

NOINLINE void leaves(int count) {
  char text[16] = "new";
  scratch = text;
  if (count > 1) leaves(count - 1);
  scratch = text;
}

NOINLINE void descend(int depth, int calls) {
  char text[16] = "new";
  scratch = text;
  for (int i = 0; i < calls; i++) leaves(1);
  if (depth) descend(depth - 1, calls);
  else USE(label[0]); // BUG
  scratch = text;
}

int main(int argc, char **argv) {
  for (int i = 0; VARIANT(late) && i < 50000; i++) leaves(2);
  make_label();
  descend(VARIANT(bushy) ? 300 : 10000, VARIANT(bushy) ? 20 : 0);
}
