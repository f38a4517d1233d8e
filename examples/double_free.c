#include <stdlib.h>
#include <string.h>

int main(void) {
  char *name = strdup("Ada");
  char *alias = name;
  free(name);
  free(alias);
}
// finds: double-free
