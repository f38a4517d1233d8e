// expect: clean
// address only: its attribute names that sanitizer
// A global that is marked no_sanitize gets no red zone, so a scanner may read past it.
#include "corpus.h"

__attribute__((no_sanitize("address"))) char table[8] = "abcdefg";
__attribute__((disable_sanitizer_instrumentation)) char second[8] = "\", comdat";
__attribute__((no_sanitize("address"))) char after[64] = "h";

int main(void) {
  USE(HIDE(&table[0])[8]);
  USE(table[HIDE(8)]);
  USE(HIDE(&second[0])[8]);
}
