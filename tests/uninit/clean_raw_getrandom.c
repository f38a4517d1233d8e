// expect: clean
// The kernel fills a seed through syscall(), which has no wrapper of its own.
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(void) {
  unsigned long seed;
  if (syscall(SYS_getrandom, &seed, sizeof seed, 0) != sizeof seed) return 2;
  if (seed == 0) puts("unlucky");
  return 0;
}
