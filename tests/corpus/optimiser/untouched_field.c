// expect: clean
// A field beyond a short block is never blamed when a branch, an exit or a jump skips it.
#include "corpus.h"

#include <setjmp.h>

struct message {
  int extended, id;
  long extra[4];
};
static jmp_buf back;

NOINLINE void behind_branch(const struct message *message) {
  USE(message->id);
  if (message->extended) USE(message->extra[3]);
}

NOINLINE void leave_by_jump(void) { longjmp(back, 1); }
NOINLINE void leave_by_exit(void) { exit(0); }

NOINLINE void behind_call(const struct message *message, void (*leave)(void)) {
  USE(message->id);
  leave();
  USE(message->extra[0]);
}

struct message *volatile short_message;

int main(void) {
  short_message = HIDE(calloc(2, sizeof(int)));
  behind_branch(short_message);
  if (!setjmp(back)) behind_call(short_message, HIDE(&leave_by_jump));
  behind_call(short_message, HIDE(&leave_by_exit));
}
