// expect: stack-buffer-overflow
// variants: after before regrown
// A variable-length array has a red zone on each side, also when a loop resizes it.
#include "corpus.h"

int main(int argc, char **argv) {
  int length = HIDE(13), over = TWIN(1, 0);
  char text[length];
  if (VARIANT(after)) HIDE(&text[0])[length - 1 + over] = 1; // BUG after
  if (VARIANT(before)) HIDE(&text[0])[-over] = 1; // BUG before
  for (int size = 100; VARIANT(regrown) && size >= 10; size -= 10) {
    char row[size];
    HIDE(&row[0])[9 + over] = 1; // BUG regrown
    ESCAPE(row);
  }
  ESCAPE(text);
}
