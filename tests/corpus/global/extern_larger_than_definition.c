// expect: global-buffer-overflow
// variants: scalar element index weak common
// flags: -fcommon -x c CORPUS/parts/small_definitions.h
// This file's declarations are larger than the definitions that the link chooses.
#include "corpus.h"

extern TWIN(long, int) request_count;
extern int buckets[TWIN(12, 10)];
__attribute__((weak)) TWIN(long, int) limit = 1;
TWIN(long, int) tentative;

int main(int argc, char **argv) {
  if (VARIANT(scalar)) request_count = 5; // BUG scalar
  if (VARIANT(element)) USE(buckets[TWIN(10, 9)]); // BUG element
  if (VARIANT(index)) USE(buckets[(HIDE(3) & 3) + TWIN(7, 6)]); // BUG index
  if (VARIANT(weak)) limit = 5; // BUG weak
  if (VARIANT(common)) tentative = 5; // BUG common
}
