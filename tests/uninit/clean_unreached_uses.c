// expect: clean
// A value is loaded early, and the use that seems to follow never comes, or needs only a part.
#include "corpus.h"
#include <setjmp.h>

static jmp_buf back;
static volatile int table[4];

NOINLINE void leave(int wanted) {
  if (wanted) longjmp(back, 1);
}

NOINLINE void after_call(volatile int *place) {
  int value = *place;
  leave(HIDE(1));
  table[value & 3] = 1;
}

NOINLINE void behind_branch(volatile int *place, int wanted) {
  int value = *place;
  if (wanted) table[value & 3] = 1;
}

NOINLINE void chosen_away(volatile unsigned *place, unsigned mask) { table[*place & mask] = 1; }
NOINLINE void low_byte(volatile unsigned *place) { table[*place & 3] = 1; }

NOINLINE void settled_by_a_part(volatile unsigned *place) {
  if (*place == 0x01020304) table[0] = 1;
}

int main(void) {
  int *place = malloc(sizeof *place);
  if (!setjmp(back)) after_call(place);
  behind_branch(place, HIDE(0));
  chosen_away((unsigned *)place, HIDE(0));
  *(char *)place = 1;
  low_byte((unsigned *)place);
  settled_by_a_part((unsigned *)place);
  free(place);
}
