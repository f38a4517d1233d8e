// expect: stack-buffer-overflow|global-buffer-overflow
// flags: --strict
// variants: stack global
// asan: misses, the access lands in valid memory
// A callee that cannot see the object indexes from one local or global into another.
#include "corpus.h"

char first_global[32], second_global[32];

NOINLINE void put(char *row, long column) {
  row[column] = 'x'; // BUG stack
}

NOINLINE char get(const char *row, long column) {
  return row[column]; // BUG global
}

static long distance(char *from, char *to) { return HIDE(TWIN((intptr_t)to - (intptr_t)from, 31)); }

int main(int argc, char **argv) {
  char first[32], second[32];
  if (VARIANT(stack)) put(first, distance(first, second));
  if (VARIANT(global)) USE(get(first_global, distance(first_global, second_global)));
  ESCAPE(first), ESCAPE(second);
}
