#include <sanitizer/asan_interface.h>

static long pool[8];

static void release(long *slot) { ASAN_POISON_MEMORY_REGION(slot, sizeof *slot); }

int main(void) {
  long *slot = &pool[2];
  release(slot);
  *slot = 1;
}
// finds: use-after-poison
