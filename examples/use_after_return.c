#include <stdio.h>

static const char *label(int number) {
  char text[16];
  snprintf(text, sizeof text, "#%d", number);
  const char *result = text;
  return result;
}

int main(void) { puts(label(7)); }
// finds: stack-use-after-return
