// expect: clean
// explicit_bzero is the only thing that writes the leading bytes of a padded number.
#include <stdio.h>
#include <string.h>
int main(int argc, char **argv) {
  unsigned char field[32];
  explicit_bzero(field, sizeof field);
  field[31] = argc;
  int leading = 0;
  while (leading < 32 && field[leading] == 0) leading++;
  printf("%d\n", leading);
  return 0;
}
