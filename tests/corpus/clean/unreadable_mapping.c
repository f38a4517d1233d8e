// expect: clean
// Scans skip a protected page, a hole and a mapping that reaches beyond the end of its file.
#include "corpus.h"

#include <sys/mman.h>
#include <unistd.h>

int main(void) {
  size_t page = getpagesize();
  char *arena = mmap(NULL, 5 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memset(arena, 1, 5 * page);
  CHECK(mprotect(arena + page, page, PROT_NONE) == 0);
  CHECK(munmap(arena + 3 * page, page) == 0);
  int file = memfd_create("short", 0);
  CHECK(ftruncate(file, 1) == 0);
  CHECK(mmap(NULL, 4 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0) != MAP_FAILED);
  churn(1000, 64 << 10);
}
