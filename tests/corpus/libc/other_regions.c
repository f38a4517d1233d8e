// expect: stack-buffer-overflow|global-buffer-overflow|use-after-free
// variants: stack global freed
// libc calls are checked on locals, globals and freed blocks too.
#include "corpus.h"

char global[TWIN(9, 10)];

int main(int argc, char **argv) {
  char local[TWIN(9, 10)], *nine = heap_string("123456789");
  if (VARIANT(stack)) strcpy(local, nine); // BUG stack
  if (VARIANT(global)) strcpy(global, nine); // BUG global
  ESCAPE(local);
  free(HIDE(nine));
  if (VARIANT(freed)) USE(strlen(TWIN(nine, argv[0]))); // BUG freed
}
