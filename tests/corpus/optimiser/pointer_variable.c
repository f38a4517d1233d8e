// expect: heap-buffer-overflow
// variants: set_twice set_in_loop through_address
// An access through a variable is repeated after the variable has come to point elsewhere.
#include "corpus.h"

NOINLINE void set_twice(char *p, char *end) {
  char *at = p;
  USE(*at);
  at = end;
  USE(*at); // BUG set_twice
}

NOINLINE void set_in_loop(char *p, char *end) {
  for (int i = 0; i < 2; i++) {
    char *at = i ? end : p;
    USE(*(volatile char *)at); // BUG set_in_loop
    USE(*at);
  }
}

NOINLINE void through_address(char *p, char *end) {
  char *at = p, **place = &at;
  USE(*at);
  *place = end;
  USE(*at); // BUG through_address
}

int main(int argc, char **argv) {
  char *block = heap_letters(16), *end = block + TWIN(16, 15);
  if (VARIANT(set_twice)) set_twice(block, end);
  if (VARIANT(set_in_loop)) set_in_loop(block, end);
  if (VARIANT(through_address)) through_address(block, end);
  free(block);
}
