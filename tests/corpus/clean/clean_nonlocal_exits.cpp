// expect: clean
// Frames left by longjmp, a library's exception or siglongjmp leave no stale red zones.
#include "corpus.h"

#include <csetjmp>
#include <csignal>
#include <locale>
#include <stdexcept>

enum class Exit { jump, exception, signal };
static jmp_buf plain;
static sigjmp_buf from_signal;
static char alternate[256 << 10];

NOINLINE void descend(int depth, Exit how) {
  char fixed[24], *sized = (char *)__builtin_alloca(HIDE(24));
  ESCAPE(fixed), ESCAPE(sized);
  if (depth) descend(depth - 1, how);
  if (how == Exit::jump) longjmp(plain, 1);
  if (how == Exit::exception) (void)std::locale("no-such-locale");
  if (how == Exit::signal) raise(SIGUSR1);
  ESCAPE(fixed), ESCAPE(sized);
}

int main() {
  if (!setjmp(plain)) descend(30, Exit::jump);
  scrub_stack();
  try {
    descend(30, Exit::exception);
  } catch (const std::runtime_error &) {
  }
  scrub_stack();
  stack_t stack{alternate, 0, sizeof alternate}, before;
  sigaltstack(&stack, &before);
  struct sigaction action{};
  action.sa_handler = [](int) { siglongjmp(from_signal, 1); };
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGUSR1, &action, nullptr);
  if (!sigsetjmp(from_signal, 1)) descend(30, Exit::signal);
  scrub_stack();
  sigaltstack(&before, nullptr);
}
