// expect: use-after-free
// variants: direct callee nested pointer one_arm realloc callback
// An access is repeated after something in between has freed the block.
#include "corpus.h"

static char *victim;

NOINLINE void release(void) { free(TWIN(victim, NULL)); }

NOINLINE void release_deep(int depth) {
  if (depth) release_deep(depth - 1);
  if (!depth) release();
  USE(depth);
}

static int compare_and_release(const void *a, const void *b) {
  release();
  victim = NULL;
  return 0;
}

NOINLINE void direct(volatile char *p) {
  *p = 1;
  free(TWIN(victim, NULL));
  *p = 2; // BUG direct
}

NOINLINE void callee(volatile char *p) {
  *p = 1;
  release();
  *p = 2; // BUG callee
}

NOINLINE void nested(volatile char *p) {
  *p = 1;
  release_deep(3);
  *p = 2; // BUG nested
}

NOINLINE void pointer(volatile char *p, void (*action)(void)) {
  *p = 1;
  action();
  *p = 2; // BUG pointer
}

NOINLINE void one_arm(volatile char *p, int done) {
  *p = 1;
  if (done) release();
  *p = 2; // BUG one_arm
}

NOINLINE void resized(volatile char *p) {
  *p = 1;
  TWIN(victim = realloc(victim, 5000), );
  *p = 2; // BUG realloc
}

NOINLINE void callback(volatile char *p) {
  int pair[2] = {0};
  *p = 1;
  qsort(pair, 2, sizeof(int), compare_and_release);
  *p = 2; // BUG callback
}

int main(int argc, char **argv) {
  char *block = victim = heap_letters(16);
  if (VARIANT(direct)) direct(block);
  if (VARIANT(callee)) callee(block);
  if (VARIANT(nested)) nested(block);
  if (VARIANT(pointer)) pointer(block, HIDE(&release));
  if (VARIANT(one_arm)) one_arm(block, HIDE(1));
  if (VARIANT(realloc)) resized(block);
  if (VARIANT(callback)) callback(block);
  free(block);
}
