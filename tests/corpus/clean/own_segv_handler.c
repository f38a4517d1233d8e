// expect: clean
// A program that handles SIGSEGV itself, to commit pages on demand, gets its own faults.
#include "corpus.h"

#include <signal.h>
#include <sys/mman.h>

static char *page;

static void commit(int number) { mprotect(page, 4096, PROT_READ | PROT_WRITE); }

int main(void) {
  page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  signal(SIGSEGV, commit);
  churn(1000, 64 << 10);
  *(volatile char *)page = 1;
  CHECK(page[0] == 1);
}
