// expect: clean
// asan: false alarm, the red zones of the abandoned frame stay in the block
// A fiber is entered and left with setcontext, and the block that was its stack is reused as data.
#include "corpus.h"

#include <ucontext.h>

enum { STACK = 256 << 10 };
static ucontext_t scheduler, fiber;
static volatile int started;
char *volatile stack;

static void body(void) {
  char work[HIDE(100)];
  ESCAPE(work);
  setcontext(&scheduler);
  ESCAPE(work);
}

int main(void) {
  stack = malloc(STACK);
  getcontext(&fiber);
  fiber.uc_stack.ss_sp = stack;
  fiber.uc_stack.ss_size = STACK;
  fiber.uc_link = &scheduler;
  makecontext(&fiber, body, 0);
  getcontext(&scheduler);
  if (!started++) setcontext(&fiber);
  memset(stack, 0, STACK);
  free(stack);
}
