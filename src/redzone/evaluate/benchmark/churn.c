/* Nothing but malloc and free, over a pool of live blocks. An argument scales the pool and the work. */
#include "bench.h"

int main(int argc, char **argv) {
  int scale = argc > 1 ? atoi(argv[1]) : 1, count = 50000 * scale;
  char **blocks = calloc(count, sizeof *blocks);
  CHECK(blocks);
  for (long step = 0; step < 200L * count; step++) {
    char **block = &blocks[step % count];
    if (*block) sum_int(**block);
    free(*block);
    CHECK(*block = malloc(1 + rnd(160)));
    **block = (char)step;
  }
  for (int i = 0; i < count; i++) free(blocks[i]);
  free(blocks);
  return sum_print();
}
