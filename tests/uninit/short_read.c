// expect: use-of-uninitialized-value
// A file is shorter than its header, and the part that read did not fill is tested.
#include <stdio.h>
#include <unistd.h>
int main(void) {
  int ends[2];
  struct { char magic[4]; unsigned version; } header;
  if (pipe(ends) || write(ends[1], "PAK1", 4) != 4) return 2;
  close(ends[1]);
  if (read(ends[0], &header, sizeof header) < 0) return 2;
  if (header.version > 3) puts("too new"); // BUG
  return 0;
}
