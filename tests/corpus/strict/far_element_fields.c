// expect: heap-buffer-overflow
// flags: --strict
// variants: together behind_branch in_loop
// asan: by chance, the field may land in the next block
// One field of an element lies in its block, and a later one has jumped over the red zone.
#include "corpus.h"

struct row {
  char first, between[199], last;
};

NOINLINE void together(struct row *rows, long i) {
  rows[i].first = 1;
  rows[i].last = 2; // BUG together
}

NOINLINE void behind_branch(struct row *rows, long i, int wanted) {
  rows[i].first = 1;
  if (wanted) rows[i].last = 2; // BUG behind_branch
}

NOINLINE void in_loop(volatile struct row *rows, long count) {
  for (long i = 0; i < count; i++) {
    rows[i].first = 1;
    rows[i].last = 2; // BUG in_loop
  }
}

int main(int argc, char **argv) {
  char *blocks[3];
  for (int i = 0; i < 3; i++) blocks[i] = heap_letters(TWIN(2 * 201 + 1, 3 * 201));
  struct row *rows = (struct row *)blocks[1];
  if (VARIANT(together)) together(rows, HIDE(2));
  if (VARIANT(behind_branch)) behind_branch(rows, HIDE(2), HIDE(1));
  if (VARIANT(in_loop)) in_loop(rows, HIDE(3));
  for (int i = 0; i < 3; i++) free(blocks[i]);
}
