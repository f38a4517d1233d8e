// expect: global-buffer-overflow
// asan: misses, the write lands in valid memory
// An index into a global array of known size jumps the red zone into another global.
#include "corpus.h"

char user[16] = "guest", role[16] = "reader";

int main(void) {
  long at = HIDE(TWIN((int32_t)((uintptr_t)role - (uintptr_t)user), 0));
  user[at] = 'l'; // BUG
  printf("%s %s\n", user, role);
}
