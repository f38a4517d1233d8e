#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int count = 4;
  int *squares = malloc(count * sizeof(int));
  for (int i = 0; i <= count; i++)
    squares[i] = i * i;
  printf("%d\n", squares[3]);
  free(squares);
  return 0;
}
// finds: heap-buffer-overflow
