// expect: heap-buffer-overflow
// A bug in a signal handler that runs on an alternate stack is reported at its line.
#include "corpus.h"

#include <signal.h>

static char *volatile log_line, alternate[256 << 10];

static void note(int number) {
  log_line[TWIN(16, 15)] = number; // BUG
}

int main(void) {
  log_line = malloc(16);
  stack_t before;
  sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, &before);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = note, .sa_flags = SA_ONSTACK}, NULL);
  raise(SIGUSR1);
  sigaltstack(&before, NULL);
}
