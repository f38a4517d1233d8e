// expect: clean
// Empty blocks, realloc and calloc behave as glibc's do.
#include "corpus.h"

#include <errno.h>
#include <malloc.h>

int main(void) {
  char *a = HIDE(malloc(0)), *b = HIDE(calloc(0, 8)), *c = HIDE(realloc(HIDE((void *)0), 0));
  CHECK(a && b && c && a != b && b != c);
  free(a), free(b), free(c), free(HIDE((void *)0));
  CHECK(HIDE(realloc(heap_letters(8), 0)) == NULL);
  CHECK(malloc_usable_size(NULL) == 0);

  char *text = heap_letters(1);
  for (size_t size = 1; size < 4 << 20; size = size * 3) {
    text = HIDE(realloc(text, size * 3));
    CHECK(text[0] == 'a' && text[size - 1] == 'a' && malloc_usable_size(text) >= size * 3);
    memset(text, 'a', malloc_usable_size(text));
  }
  text = HIDE(realloc(text, 5));
  CHECK(memcmp(text, "aaaaa", 5) == 0);
  errno = EDOM;
  free(text);
  CHECK(errno == EDOM);
}
