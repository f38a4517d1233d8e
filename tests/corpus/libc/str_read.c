// expect: heap-buffer-overflow
// variants: strlen strnlen strcpy strncpy strcat strncat strdup strndup
// A function that measures or copies a string reads one that has no terminator.
#include "corpus.h"

char out[4096];

int main(int argc, char **argv) {
  char *text = heap_letters(10);
  text[9] = TWIN('a', 0);
  if (VARIANT(strlen)) USE(strlen(text)); // BUG strlen
  if (VARIANT(strnlen)) USE(strnlen(text, HIDE(11))); // BUG strnlen
  if (VARIANT(strcpy)) strcpy(out, text); // BUG strcpy
  if (VARIANT(strncpy)) strncpy(out, text, HIDE(11)); // BUG strncpy
  if (VARIANT(strcat)) strcat(out, text); // BUG strcat
  if (VARIANT(strncat)) strncat(out, text, HIDE(11)); // BUG strncat
  if (VARIANT(strdup)) free(HIDE(strdup(text))); // BUG strdup
  if (VARIANT(strndup)) free(HIDE(strndup(text, HIDE(11)))); // BUG strndup
  free(text);
}
