#include <stdio.h>
#include <stdlib.h>

char *greeting(const char *name);

int main(void) {
  char *text = greeting("world");
  puts(text);
  free(text);
  return 0;
}
