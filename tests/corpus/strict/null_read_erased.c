// expect: deadly-signal
// flags: --strict
// levels: -O1 -O2
// variants: used unused
// asan: by chance, the optimiser erases the read and may run on into other code
// A read through a pointer that the optimiser can see to be null.
#include "corpus.h"

struct config {
  int level, verbosity;
} fallback;

static struct config *find_config(void) { return TWIN(NULL, &fallback); }
static void ignore(int value) { (void)value; }

int main(int argc, char **argv) {
  if (VARIANT(used)) USE(find_config()->verbosity); // BUG used
  if (VARIANT(unused)) ignore(find_config()->verbosity); // BUG unused
}
