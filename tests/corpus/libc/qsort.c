// expect: heap-buffer-overflow
// variants: qsort qsort_r
// An array is sorted with one element too many, by a comparison that reads nothing itself.
#include "corpus.h"

static int all_equal(const void *a, const void *b) { return 0; }
static int all_equal_r(const void *a, const void *b, void *context) { return 0; }

int main(int argc, char **argv) {
  int *values = HIDE(calloc(TWIN(4, 5), sizeof(int)));
  if (VARIANT(qsort)) qsort(values, 5, sizeof(int), all_equal); // BUG qsort
  if (VARIANT(qsort_r)) qsort_r(values, 5, sizeof(int), all_equal_r, NULL); // BUG qsort_r
  free(values);
}
