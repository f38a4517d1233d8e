// expect: heap-buffer-overflow
// variants: strcmp strcmp_second strncmp strcasecmp strncasecmp
// A comparison finds no difference before it runs off a string that has no terminator.
#include "corpus.h"

int main(int argc, char **argv) {
  char *text = heap_letters(10), *longer = heap_string("aaaaaaaaaaaaaaaa");
  text[9] = TWIN('a', 0);
  if (VARIANT(strcmp)) USE(strcmp(text, longer)); // BUG strcmp
  if (VARIANT(strcmp_second)) USE(strcmp(longer, text)); // BUG strcmp_second
  if (VARIANT(strncmp)) USE(strncmp(text, longer, HIDE(11))); // BUG strncmp
  if (VARIANT(strcasecmp)) USE(strcasecmp(text, longer)); // BUG strcasecmp
  if (VARIANT(strncasecmp)) USE(strncasecmp(text, longer, HIDE(11))); // BUG strncasecmp
  free(text);
  free(longer);
}
