// expect: stack-use-after-scope
// variants: from to fill
// A function's last action is a copy of variable length, with a buffer whose block has ended.
#include "corpus.h"

char *volatile kept;
static char lasting[32];

#define ENDED_BUFFER ({ char digits[32]; kept = TWIN(digits, lasting); ESCAPE(digits); kept; })

NOINLINE void from(char *out, size_t count) {
  char *text = ENDED_BUFFER;
  memcpy(out, text, count); // BUG from
}

NOINLINE void to(const char *in, size_t count) {
  char *text = ENDED_BUFFER;
  memmove(text, in, count); // BUG to
}

NOINLINE void fill(size_t count) {
  char *text = ENDED_BUFFER;
  memset(text, 0, count); // BUG fill
}

int main(int argc, char **argv) {
  char other[16] = "";
  if (VARIANT(from)) from(other, HIDE(6));
  if (VARIANT(to)) to(other, HIDE(6));
  if (VARIANT(fill)) fill(HIDE(6));
  ESCAPE(other);
}
