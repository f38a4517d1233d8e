// expect: deadly-signal
// A mapping is read beyond the end of its file.
#include "corpus.h"

#include <sys/mman.h>
#include <unistd.h>

int main(void) {
  int file = memfd_create("empty", 0);
  CHECK(ftruncate(file, TWIN(0, 1)) == 0);
  char *bytes = mmap(NULL, 4096, PROT_READ, MAP_SHARED, file, 0);
  USE(bytes[0]); // BUG
}
