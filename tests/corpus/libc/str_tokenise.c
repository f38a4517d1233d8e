// expect: heap-buffer-overflow
// variants: strtok_r continued strsep strcoll
// asan: misses, it does not intercept these functions
// A tokeniser, or strcoll, runs off a string that has no terminator.
#include "corpus.h"

int main(int argc, char **argv) {
  char *text = heap_letters(10), *rest = text;
  text[9] = TWIN('a', 0);
  if (VARIANT(strtok_r)) USE(strtok_r(text, ",", &rest)); // BUG strtok_r
  if (VARIANT(continued)) {
    text[3] = ',';
    USE(strtok_r(text, ",", &rest));
    USE(strtok_r(NULL, ",", &rest)); // BUG continued
  }
  if (VARIANT(strsep)) USE(strsep(&rest, ",")); // BUG strsep
  if (VARIANT(strcoll)) USE(strcoll(text, "aaaaaaaaaaaaaaaa")); // BUG strcoll
  free(text);
}
