// expect: clean
// Inline assembly fills an array through a pointer in a register, with a memory clobber (x86-64).
#include <stdio.h>
static void fill_words(unsigned long *words, unsigned long count, unsigned long value) {
  __asm__ volatile("rep stosq" : "+D"(words), "+c"(count) : "a"(value) : "memory");
}
int main(void) {
  unsigned long mask[16];
  fill_words(mask, 16, 0);
  for (int i = 0; i < 16; i++)
    if (mask[i]) puts("set");
  return 0;
}
