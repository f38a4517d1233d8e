#include <stdlib.h>
#include <string.h>

char *greeting(const char *name) {
  char *text = malloc(strlen("Hello, ") + strlen(name)); // no room for the terminator
  strcpy(text, "Hello, ");
  return strcat(text, name);
}
