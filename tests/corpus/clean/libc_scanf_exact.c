// expect: clean
// scanf stores only what it converts, and each conversion has its own size.
#include "corpus.h"

#define EXACTLY(type) ((type *)HIDE(malloc(sizeof(type))))

int main(void) {
  char *word = heap_letters(4), *letter = EXACTLY(char), *made = NULL;
  short *small = EXACTLY(short);
  int *count = EXACTLY(int);
  float *single = EXACTLY(float);
  long double *extended = EXACTLY(long double);
  CHECK(sscanf("abc", "%s", word) == 1 && sscanf("abcdef", "%3s", word) == 1);
  CHECK(sscanf("abcdef", "%4c", word) == 1);
  CHECK(sscanf("]%d,x", "%[]%d],%c", word, letter) == 2 && strcmp(word, "]%d") == 0);
  CHECK(sscanf("1 2 3 4", "%hhd %hd %f %Lf%n", letter, small, single, extended, count) == 4);
  CHECK(sscanf("skipped 5% 6", "%*s %*d%% %hd", small) == 1 && *small == 6);
  CHECK(sscanf("7 abc", "%2$hd %1$s", word, small) == 2 && *small == 7);
  CHECK(sscanf("allocated", "%ms", &made) == 1 && strlen(made) == 9);
  memset(word, 'a', 4); // a failed conversion leaves this without a terminator
  CHECK(sscanf("8", "%d %s", count, word) == 1 && sscanf("", "%s", word) == EOF);
  free(word), free(letter), free(made), free(small), free(count), free(single), free(extended);
}
