// expect: clean
// An arena poisons its spare pages and later maps over them, which gives fresh memory.
#include "corpus.h"
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

enum { ARENA = 1 << 16, BOTH = PROT_READ | PROT_WRITE, KIND = MAP_PRIVATE | MAP_ANONYMOUS };

int main(void) {
  char *arena = mmap(0, ARENA, BOTH, KIND, -1, 0);
  ASAN_POISON_MEMORY_REGION(arena, ARENA);
  CHECK(mmap(arena, ARENA, BOTH, KIND | MAP_FIXED, -1, 0) == arena);
  HIDE(arena)[100] = 1;
}
