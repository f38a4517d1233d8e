// expect: stack-buffer-overflow
// asan: misses, the write lands in valid memory
// An index into a local array of known size jumps the red zone into another local.
#include "corpus.h"

int main(void) {
  char user[16] = "guest", role[16] = "reader";
  long at = HIDE(TWIN((int32_t)((uintptr_t)role - (uintptr_t)user), 0));
  user[at] = 'l'; // BUG
  printf("%s %s\n", user, role);
}
