// expect: use-of-uninitialized-value
// Half of a sample buffer is filled and all of it is written through stdio.
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  enum { FRAMES = 4096 };
  FILE *out = fopen("/dev/null", "wb");
  short *samples = malloc(FRAMES * sizeof *samples);
  for (int i = 0; i < FRAMES / 2; i++) samples[i] = i;
  fwrite(samples, sizeof *samples, FRAMES, out); // BUG
  fclose(out);
  free(samples);
  return 0;
}
