#include <stdio.h>
#include <string.h>

static void print_title(const char *title) { puts(strdup(title)); }

int main(void) {
  for (int page = 0; page < 3; page++)
    print_title("Contents");
}
// finds: memory-leak
