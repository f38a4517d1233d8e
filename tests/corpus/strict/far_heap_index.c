// expect: heap-buffer-overflow
// flags: --strict
// asan: misses, the write lands in valid memory
// A large index jumps the red zone and writes into a live neighbouring heap block.
#include "corpus.h"

NOINLINE void put(char *row, long column) {
  row[column] = 'x'; // BUG
}

int main(void) {
  char *first = heap_letters(48), *second = heap_letters(48);
  put(first, HIDE(TWIN((int32_t)((uintptr_t)second - (uintptr_t)first), 0) + 5));
  free(first);
  free(second);
}
