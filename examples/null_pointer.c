#include <string.h>

int main(void) {
  char setting[] = "verbose";
  *strchr(setting, '=') = '\0';
}
// finds: deadly-signal
