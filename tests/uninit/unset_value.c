// expect: use-of-uninitialized-value
// Only the even entries of a block are set, and an odd one decides a branch.
#include <stdlib.h>
int main(void) {
  long *scores = malloc(6 * sizeof *scores);
  for (int i = 0; i < 6; i += 2) scores[i] = i;
  if (scores[3] == 77) // BUG
    scores[0] = 1;
  free(scores);
  return 0;
}
