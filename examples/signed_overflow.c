#include <limits.h>
#include <stdio.h>

int main(void) {
  int low = INT_MAX - 8, high = INT_MAX;
  printf("%d\n", (low + high) / 2);
  return 0;
}
// finds: undefined-behavior
// flags: --mode=address+ubsan
