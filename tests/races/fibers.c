// Each fiber is a thread of its own, and a switch orders two unless it is told not to.
#include "races.h"

#include <sanitizer/tsan_interface.h>
#include <ucontext.h>

int shared;
static ucontext_t home, away;
static void *main_fiber;
static char stack[1 << 16];

static void work(void) {
  shared = 1; // RACE
  __tsan_switch_to_fiber(main_fiber, TWIN(__tsan_switch_to_fiber_no_sync, 0));
  setcontext(&home);
}

int main(void) {
  getcontext(&away);
  away.uc_stack = (stack_t){stack, 0, sizeof stack};
  makecontext(&away, work, 0);
  main_fiber = __tsan_get_current_fiber();
  void *fiber = __tsan_create_fiber(0);
  __tsan_switch_to_fiber(fiber, 0);
  swapcontext(&home, &away);
  keep(*(volatile int *)&shared); // RACE
  __tsan_destroy_fiber(fiber);
}
