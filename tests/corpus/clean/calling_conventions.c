// expect: clean
// Variable arguments, structs passed and returned by value and guaranteed tail calls all work.
#include "corpus.h"

#include <stdarg.h>

struct row {
  long cells[9];
};

NOINLINE struct row doubled(struct row row) {
  for (int i = 0; i < 9; i++) HIDE(&row.cells[0])[i] *= 2;
  return row;
}

NOINLINE long total(int count, ...) {
  va_list list, copy;
  va_start(list, count);
  va_copy(copy, list);
  long sum = 0;
  for (int i = 0; i < count; i++) {
    sum += va_arg(copy, int);
    sum += (long)va_arg(copy, long double);
    sum += va_arg(copy, struct row).cells[8];
  }
  va_end(copy);
  va_end(list);
  return sum;
}

NOINLINE long count_down(long left, long sum) {
  char local[24];
  HIDE(&local[0])[23] = 1;
  if (!left) return sum;
  __attribute__((musttail)) return count_down(left - 1, sum + 1);
}

int main(void) {
  struct row row = {.cells[8] = 5};
  CHECK(total(2, 1, 2.0L, row, 3, 4.0L, doubled(row)) == 25);
  CHECK(count_down(HIDE(1000000), 0) == 1000000);
  scrub_stack();
}
