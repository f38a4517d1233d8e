// expect: clean
// A vfork child borrows the parent's stack and never returns from the frames it makes there.
#include "corpus.h"

#include <sys/wait.h>
#include <unistd.h>

NOINLINE void leave(int depth) {
  char fixed[100], sized[depth + 1];
  ESCAPE(fixed), ESCAPE(sized);
  depth ? leave(depth - 1) : _exit(0);
  ESCAPE(fixed);
}

int main(void) {
  pid_t child = vfork();
  if (child == 0) leave(5);
  int status;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  scrub_stack();
}
