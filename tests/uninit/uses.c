// expect: use-of-uninitialized-value
// variants: branch switch_on address index target size array_length copy_length format exit_status free_it
// Each way in which a value decides something.
#include "corpus.h"

static void nothing(void) {}

int main(int argc, char **argv) {
  struct {
    int number;
    int *pointer;
    void (*function)(void);
  } *it = HIDE(TWIN(malloc(24), calloc(1, 24)));
  static volatile int table[4];
  char text[8] = "";
  TWIN(, (it->pointer = &it->number, it->function = nothing));
  if (VARIANT(branch))
    if (it->number > 3) USE(1); // BUG branch
  if (VARIANT(switch_on)) switch (it->number) { // BUG switch_on
    case 1: USE(1); break;
    case 2: table[0] = 1; break;
    case 9: table[2] = 1;
    }
  if (VARIANT(address)) USE(*it->pointer); // BUG address
  if (VARIANT(index)) table[it->number & 3] = 1; // BUG index
  if (VARIANT(target)) it->function(); // BUG target
  if (VARIANT(size)) free(HIDE(malloc(it->number & 7))); // BUG size
  if (VARIANT(array_length)) {
    char bytes[(it->number & 7) + 1]; // BUG array_length
    ESCAPE(bytes);
  }
  if (VARIANT(copy_length)) memcpy(text, *argv, it->number & 3); // BUG copy_length
  if (VARIANT(format)) snprintf(text, sizeof text, "%d", it->number); // BUG format
  if (VARIANT(exit_status)) _Exit(it->number); // BUG exit_status
  if (VARIANT(free_it)) free(TWIN(it->pointer, NULL)); // BUG free_it
  ESCAPE(text);
  free(it);
}
