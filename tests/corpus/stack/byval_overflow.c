// expect: stack-buffer-overflow
// A struct passed by value is read past its end.
#include "corpus.h"

struct row {
  long cells[8];
};

NOINLINE long cell(struct row row, int column) {
  return HIDE(&row.cells[0])[column]; // BUG
}

int main(void) {
  struct row row = {{1, 2, 3}};
  USE(cell(row, HIDE(TWIN(8, 7))));
}
