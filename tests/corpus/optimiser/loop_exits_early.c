// expect: clean
// A bound far beyond the block is harmless when the loop leaves, or skips the access, in time.
#include "corpus.h"

#include <setjmp.h>

static jmp_buf back;

NOINLINE long find(const char *text, long limit, char wanted) {
  for (long i = 0; i < limit; i++)
    if (text[i] == wanted) return i;
  return -1;
}

NOINLINE long find_backward(const char *last, long limit, char wanted) {
  for (long i = 0; i > -limit; i--)
    if (last[i] == wanted) return i;
  return 1;
}

NOINLINE void guarded(char *text, int limit, int size) {
  for (int i = 0; i < limit; i++)
    if (i < size) text[i]++;
}

NOINLINE void jump_at(char letter) {
  if (letter == 'z') longjmp(back, 1);
}

NOINLINE void until_jump(const char *text, int limit) {
  for (int i = 0; i < limit; i++) jump_at(text[i]);
}

int main(void) {
  char *text = heap_letters(20);
  text[0] = 'b', text[19] = 'z';
  CHECK(find(text, HIDE(21), 'z') == 19);
  CHECK(find(text, HIDE(INT64_MAX), 'z') == 19);
  CHECK(find_backward(text + 19, HIDE(1L << 50), 'b') == -19);
  if (!setjmp(back)) until_jump(text, HIDE(1000));
  guarded(text, HIDE(1000), HIDE(20));
  free(text);
}
