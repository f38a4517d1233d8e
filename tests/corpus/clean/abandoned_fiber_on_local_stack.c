// expect: clean
// A fiber on a local array is never resumed, and the array's function then returns.
#include "corpus.h"

#include <ucontext.h>

static ucontext_t scheduler, fiber;

static void body(void) {
  char fixed[100], sized[HIDE(100)];
  ESCAPE(fixed), ESCAPE(sized);
  swapcontext(&fiber, &scheduler);
}

NOINLINE void start_and_abandon(void) {
  char stack[128 << 10];
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  makecontext(&fiber, body, 0);
  swapcontext(&scheduler, &fiber);
}

int main(void) {
  for (int i = 0; i < 3; i++) {
    start_and_abandon();
    scrub_stack();
  }
}
