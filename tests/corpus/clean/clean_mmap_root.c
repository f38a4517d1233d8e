// expect: clean
// asan: false alarm, it does not scan the program's own mappings
// The only pointers to live blocks are kept in a mapped arena, so nothing has leaked.
#include "corpus.h"

#include <sys/mman.h>

void **volatile arena;

int main(void) {
  arena = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(arena != MAP_FAILED);
  for (int i = 0; i < 8; i++) arena[i] = malloc(40);
}
