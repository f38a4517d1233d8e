#include <stdlib.h>
#include <string.h>

int main(void) {
  char *line = strdup("  indented");
  while (*line == ' ')
    line++;
  free(line);
}
// finds: invalid-free
