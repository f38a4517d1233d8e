#include <stdio.h>
#include <string.h>

int main(void) {
  char path[] = "./notes.txt";
  strcpy(path, path + 2);
  puts(path);
}
// finds: param-overlap
