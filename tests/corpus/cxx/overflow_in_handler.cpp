// expect: stack-buffer-overflow
// A frame entered after an exception has unwound others gets its red zones.
#include "corpus.h"

NOINLINE void fail() {
  char scratch[100];
  ESCAPE(scratch);
  throw 1;
}

NOINLINE void recover() {
  char note[20];
  HIDE(&note[0])[TWIN(20, 19)] = 1; // BUG
  ESCAPE(note);
}

int main() {
  try {
    fail();
  } catch (int) {
    recover();
  }
}
