// expect: stack-use-after-scope
// An access is repeated after the local's lifetime has ended, with no call in between.
#include "corpus.h"

int main(void) {
  volatile int *p;
  TWIN(, int local);
  {
    TWIN(int local, );
    p = HIDE(&local);
    *p = 1;
  }
  *p = 2; // BUG
}
