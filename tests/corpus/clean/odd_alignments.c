// expect: clean
// asan: false alarm, by default it stops at an alignment that glibc refuses or rounds up
// A bad alignment is refused or rounded up as glibc does it, and is not a finding.
#include "corpus.h"

#include <errno.h>
#include <malloc.h>

int main(void) {
  void *block = NULL;
  CHECK(posix_memalign(&block, HIDE(24), 8) == EINVAL);
  CHECK(posix_memalign(&block, HIDE(4), 8) == EINVAL);
  CHECK(posix_memalign(&block, HIDE(0), 8) == EINVAL && block == NULL);
  block = HIDE(memalign(HIDE(48), 8));
  CHECK(block && (uintptr_t)block % 64 == 0);
  free(block);
  block = HIDE(aligned_alloc(64, HIDE(10)));
  CHECK(block && (uintptr_t)block % 64 == 0);
  free(block);
}
