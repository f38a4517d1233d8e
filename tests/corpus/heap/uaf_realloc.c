// expect: use-after-free
// variants: grown barely_grown shrunk
// The old pointer is dead after realloc, even where the block could have stayed in place.
#include "corpus.h"

int main(int argc, char **argv) {
  char *old = heap_letters(100);
  char *moved = realloc(HIDE(old), VARIANT(grown) ? 5000 : VARIANT(shrunk) ? 99 : 101);
  char *text = TWIN(old, moved);
  if (VARIANT(grown)) USE(text[0]); // BUG grown
  if (VARIANT(barely_grown)) USE(text[0]); // BUG barely_grown
  if (VARIANT(shrunk)) USE(text[0]); // BUG shrunk
  free(HIDE(moved));
}
