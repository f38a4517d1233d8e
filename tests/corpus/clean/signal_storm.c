// expect: clean
// variants: same_stack alternate_stack
// A handler with locals of its own interrupts function entries, exits and the allocator.
#include "corpus.h"

#include <signal.h>
#include <sys/time.h>

static volatile sig_atomic_t handled;
static char alternate[256 << 10];

NOINLINE void use_locals(int depth, char fill) {
  char mine[40];
  memset(HIDE(&mine[0]), fill, sizeof mine);
  if (depth) use_locals(depth - 1, fill);
  CHECK(HIDE(&mine[0])[39] == fill);
}

static void handle(int number) {
  use_locals(3, 'h');
  handled++;
}

int main(int argc, char **argv) {
  stack_t before;
  sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, &before);
  struct sigaction action = {.sa_handler = handle};
  action.sa_flags = VARIANT(alternate_stack) ? SA_ONSTACK : 0;
  sigaction(SIGALRM, &action, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
  while (handled < 1000) {
    for (int i = 0; i < 20; i++) use_locals(5, 'm');
    churn(1, 1000);
  }
  setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
  sigaltstack(&before, NULL);
}
