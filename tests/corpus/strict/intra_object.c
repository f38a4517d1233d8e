// expect: intra-object-overflow
// flags: --strict
// asan: misses, the write stays inside the block
// Indexing one past an array member overwrites the next member of the same struct.
#include "corpus.h"

struct account {
  char name[8];
  int privileged;
};

NOINLINE void terminate_name(struct account *account, int length) {
  account->name[length] = 0; // BUG
}

int main(void) {
  struct account *account = HIDE(calloc(1, sizeof *account));
  terminate_name(account, HIDE(TWIN(8, 7)));
  free(account);
}
