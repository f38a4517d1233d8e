// expect: stack-buffer-overflow
// variants: after before constant
// Memory from alloca has a red zone on each side.
#include "corpus.h"

#include <alloca.h>

int main(int argc, char **argv) {
  char *fixed = HIDE(alloca(24)), *sized = HIDE(alloca(HIDE(64)));
  if (VARIANT(after)) sized[TWIN(64, 63)] = 1; // BUG after
  if (VARIANT(before)) sized[TWIN(-1, 0)] = 1; // BUG before
  if (VARIANT(constant)) fixed[TWIN(24, 23)] = 1; // BUG constant
  ESCAPE(fixed), ESCAPE(sized);
}
