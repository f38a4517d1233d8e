// expect: clean
// Twenty thousand frames with escaped locals are live at once, and each keeps its own value.
#include "corpus.h"

NOINLINE void descend(int depth) {
  int mine = depth;
  ESCAPE(&mine);
  depth ? descend(depth - 1) : churn(1, 8);
  CHECK(*HIDE(&mine) == depth);
}

int main(void) {
  for (int i = 0; i < 3; i++) descend(20000);
  scrub_stack();
}
