// expect: deadly-signal
// variants: null_read null_write unmapped read_only wild
// An access to memory that is missing or protected is reported at its line.
#include "corpus.h"

#include <sys/mman.h>

char valid[16];

int main(int argc, char **argv) {
  char *null = HIDE(TWIN((char *)NULL, &valid[0]));
  char *wild = HIDE(TWIN((char *)0x4141414141414141, &valid[0]));
  char *literal = HIDE(TWIN((char *)"text", &valid[0]));
  char *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  TWIN(munmap(page, 4096), );
  if (VARIANT(null_read)) USE(*null); // BUG null_read
  if (VARIANT(null_write)) null[8] = 1; // BUG null_write
  if (VARIANT(unmapped)) USE(*page); // BUG unmapped
  if (VARIANT(read_only)) *literal = 1; // BUG read_only
  if (VARIANT(wild)) USE(*wild); // BUG wild
}
