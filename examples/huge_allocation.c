#include <stdlib.h>

int main(void) {
  int begin = 8, end = 4;
  free(malloc(end - begin));
}
// finds: allocation-too-big
// options: allocator_may_return_null=0
