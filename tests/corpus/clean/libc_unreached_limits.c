// expect: clean
// variants: zero_precision generous_width
// asan: false alarm, it checks bytes that the conversion never touches
// A precision of zero reads nothing, and a scanf width is only an upper limit.
#include "corpus.h"

int main(int argc, char **argv) {
  char *word = heap_letters(4);
  if (VARIANT(zero_precision)) printf("<%.0s>", word + 4);
  if (VARIANT(generous_width)) CHECK(sscanf("abc", HIDE(&"%100s"[0]), word) == 1);
  free(word);
}
