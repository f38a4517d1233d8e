// expect: container-overflow
// variants: local masked global
// address only: it annotates a container
// An array is annotated as a container with four live elements, and is indexed by its own name.
#include "corpus.h"

#include <sanitizer/common_interface_defs.h>

static int shared[32];

NOINLINE void resize(int *items, int from, int to) {
  __sanitizer_annotate_contiguous_container(items, items + 32, items + from, items + to);
}

int main(int argc, char **argv) {
  int items[32] = {1, 2, 3, 4}, wanted = HIDE(TWIN(9, 3));
  resize(items, 32, 4), resize(shared, 32, 4);
  if (VARIANT(local)) USE(items[wanted]); // BUG local
  if (VARIANT(masked)) USE(shared[wanted & 31]); // BUG masked
  if (VARIANT(global)) USE(shared[wanted]); // BUG global
  resize(items, 4, 32), resize(shared, 4, 32);
}
