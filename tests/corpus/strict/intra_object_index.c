// expect: intra-object-overflow
// flags: --strict
// variants: before local global nested
// asan: misses, the access stays inside the object
// An index leaves an array member at either end, wherever the struct lives.
#include "corpus.h"

struct packet {
  int kind, words[4], checksum;
} global;

struct queue {
  struct packet packets[2];
  int count;
};

int main(int argc, char **argv) {
  struct packet local = {0};
  struct queue *queue = HIDE(calloc(1, sizeof *queue));
  int below = HIDE(TWIN(-1, 0)), above = HIDE(TWIN(4, 3));
  if (VARIANT(before)) USE(queue->packets[0].words[below]); // BUG before
  if (VARIANT(local)) local.words[above] = 1; // BUG local
  if (VARIANT(global)) global.words[above] = 1; // BUG global
  if (VARIANT(nested)) USE(queue->packets[1].words[above]); // BUG nested
  ESCAPE(&local);
  free(queue);
}
