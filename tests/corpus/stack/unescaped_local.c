// expect: stack-buffer-overflow
// A local whose address never leaves its function is read past its end.
#include "corpus.h"

NOINLINE int days_in(int month) {
  int days[12];
  for (int i = 0; i < 12; i++) days[i] = HIDE(30);
  return days[month]; // BUG
}

int main(void) { USE(days_in(HIDE(TWIN(12, 11)))); }
