// expect: global-buffer-overflow
// asan: misses, it does not pad thread-local variables
// A thread-local array is read one element past its end.
#include "corpus.h"

_Thread_local int counters[4] = {1, 2, 3, 4};

int main(void) {
  USE(counters[HIDE(TWIN(4, 3))]); // BUG
}
