// expect: clean
// flags: -fcommon
// Padding keeps globals' alignment, aliases and initial addresses, and spares the special ones.
#include "corpus.h"

char common[10];
__attribute__((weak)) char weak[10] = "weak";
_Alignas(4096) char aligned[10] = "aligned";
_Alignas(64) _Thread_local char per_thread[10] = "thread";
int table[4] = {1, 2, 3, 4}, *last = &table[3];
extern int other_name[4] __attribute__((alias("table")));
extern int absent __attribute__((weak));

struct ring {
  struct ring *next;
  int values[];
} ring = {&ring, {5, 6, 7}};

int main(void) {
  CHECK(HIDE(&common[0])[9] == 0 && HIDE(&weak[0])[9] == 0);
  CHECK((uintptr_t)HIDE(&aligned[0]) % 4096 == 0);
  CHECK((uintptr_t)HIDE(&per_thread[0]) % 64 == 0 && strcmp(per_thread, "thread") == 0);
  CHECK(*last == 4 && HIDE(&other_name[3]) == last);
  CHECK(ring.next == &ring && ring.values[HIDE(2)] == 7);
  CHECK(HIDE(&absent) == NULL);
}
