// expect: heap-buffer-overflow
// variants: load store add exchange compare
// Atomic operations are checked like any other access.
#include "corpus.h"

#include <stdatomic.h>

int main(int argc, char **argv) {
  atomic_int *counters = HIDE(calloc(TWIN(3, 4), sizeof *counters)), *last = counters + 3;
  int expected = 0;
  if (VARIANT(load)) USE(atomic_load(last)); // BUG load
  if (VARIANT(store)) atomic_store(last, 1); // BUG store
  if (VARIANT(add)) atomic_fetch_add(last, 1); // BUG add
  if (VARIANT(exchange)) USE(atomic_exchange(last, 1)); // BUG exchange
  if (VARIANT(compare)) atomic_compare_exchange_strong(last, &expected, 1); // BUG compare
  ESCAPE(counters);
  free(counters);
}
