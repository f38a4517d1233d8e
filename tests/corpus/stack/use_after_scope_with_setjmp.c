// expect: stack-use-after-scope
// variants: before after
// A jump may enter a scope again, and scopes still end in a function that calls setjmp.
#include "corpus.h"

#include <setjmp.h>

static jmp_buf back;
static char lasting[8], *volatile early, *volatile late;
static volatile int jumps;

int main(int argc, char **argv) {
  {
    char first[8] = "";
    early = TWIN(first, lasting);
  }
  {
    char second[8] = "";
    late = second;
    setjmp(back);
    late[0] = 1;
  }
  if (VARIANT(before)) USE(early[0]); // BUG before
  if (!jumps++) longjmp(back, 1);
  late = TWIN(late, lasting);
  if (VARIANT(after)) USE(late[0]); // BUG after
}
