// expect: clean
// Each form of longjmp leaves frames thousands of times, and the surviving frame stays usable.
#include "corpus.h"

#include <setjmp.h>

void __longjmp_chk(jmp_buf target, int value) __attribute__((noreturn));
static sigjmp_buf back;

NOINLINE void descend(int depth, int how) {
  char fixed[100], sized[depth + 1];
  ESCAPE(fixed), ESCAPE(sized);
  if (depth) descend(depth - 1, how);
  if (how == 0) longjmp(back, 1);
  if (how == 1) _longjmp(back, 1);
  if (how == 2) siglongjmp(back, 1);
  if (how == 3) __longjmp_chk(back, 1);
}

int main(void) {
  char kept[32] = "kept";
  for (volatile int i = 0; i < 4000; i++) {
    if (!sigsetjmp(back, 0)) descend(10, i % 4);
    scrub_stack();
    CHECK(strcmp(HIDE(&kept[0]), "kept") == 0);
  }
}
