// expect: use-after-free
// asan: misses at -O2, new and delete are elided before it instruments
// An object that never escapes is written after its deletion.
#include "corpus.h"

int main() {
  int *count = new int(1);
  TWIN(delete count, );
  *count = 2; // BUG
  TWIN(, delete count);
}
