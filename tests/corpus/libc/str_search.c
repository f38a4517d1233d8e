// expect: heap-buffer-overflow
// variants: strchr strrchr strchrnul strstr needle strcasestr strspn strcspn strpbrk strtok
// A search finds nothing before it runs off a string that has no terminator.
#include "corpus.h"

int main(int argc, char **argv) {
  char *text = heap_letters(10), *absent = heap_string("yz");
  text[9] = TWIN('a', 0);
  if (VARIANT(strchr)) USE(strchr(text, 'z')); // BUG strchr
  if (VARIANT(strrchr)) USE(strrchr(text, 'z')); // BUG strrchr
  if (VARIANT(strchrnul)) USE(strchrnul(text, 'z')); // BUG strchrnul
  if (VARIANT(strstr)) USE(strstr(text, absent)); // BUG strstr
  if (VARIANT(needle)) USE(strstr("aaaaaaaaaaaaaaaa", text)); // BUG needle
  if (VARIANT(strcasestr)) USE(strcasestr(text, absent)); // BUG strcasestr
  if (VARIANT(strspn)) USE(strspn(text, "ab")); // BUG strspn
  if (VARIANT(strcspn)) USE(strcspn(text, absent)); // BUG strcspn
  if (VARIANT(strpbrk)) USE(strpbrk(text, absent)); // BUG strpbrk
  if (VARIANT(strtok)) USE(strtok(text, absent)); // BUG strtok
  free(text);
  free(absent);
}
