// expect: stack-use-after-scope
// A pointer to the local of one loop iteration is read at the start of the next.
#include "corpus.h"

int main(void) {
  int first = 0, *previous = &first;
  for (int i = 0; i < HIDE(3); i++) {
    USE(*previous); // BUG
    {
      int current = i;
      ESCAPE(&current);
      previous = HIDE(TWIN(&current, &first));
    }
  }
}
