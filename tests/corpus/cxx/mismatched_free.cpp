// expect: alloc-dealloc-mismatch
// variants: new_free array_free malloc_delete malloc_array array_delete new_array
// A block is released by a function of the wrong family.
#include "corpus.h"

int *from_malloc() { return HIDE(static_cast<int *>(malloc(sizeof(int)))); }
int *from_new() { return HIDE(new int); }
int *from_array() { return HIDE(new int[1]); }

int main(int argc, char **argv) {
  if (VARIANT(new_free)) free(TWIN(from_new, from_malloc)()); // BUG new_free
  if (VARIANT(array_free)) free(TWIN(from_array, from_malloc)()); // BUG array_free
  if (VARIANT(malloc_delete)) delete TWIN(from_malloc, from_new)(); // BUG malloc_delete
  if (VARIANT(malloc_array)) delete[] TWIN(from_malloc, from_array)(); // BUG malloc_array
  if (VARIANT(array_delete)) delete TWIN(from_array, from_new)(); // BUG array_delete
  if (VARIANT(new_array)) delete[] TWIN(from_new, from_array)(); // BUG new_array
}
