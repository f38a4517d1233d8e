// expect: clean
// asan: false alarm, by default it stops at an impossible size
// An impossible size gives NULL and ENOMEM, and leaves realloc's block alone.
#include "corpus.h"

#include <errno.h>
#include <malloc.h>

#define REFUSED(call) (errno = 0, HIDE(call) == NULL && *HIDE(&errno) == ENOMEM)

int main(void) {
  size_t sizes[] = {SIZE_MAX, SIZE_MAX - 15, SIZE_MAX - 4095, SIZE_MAX / 2 + 1, 1ULL << 60};
  char *kept = heap_string("kept");
  for (int i = 0; i < 5; i++) {
    size_t size = HIDE(sizes[i]);
    void *out = kept;
    CHECK(REFUSED(malloc(size)));
    CHECK(REFUSED(calloc(size, 16)));
    CHECK(REFUSED(realloc(HIDE(kept), size)));
    CHECK(REFUSED(reallocarray(HIDE(kept), size, 16)));
    CHECK(REFUSED(memalign(4096, size)));
    CHECK(REFUSED(valloc(size)));
    CHECK(REFUSED(pvalloc(size)));
    CHECK(posix_memalign(&out, 64, size) == ENOMEM && out == kept);
  }
  CHECK(strcmp(kept, "kept") == 0);
  free(kept);
}
