// expect: stack-use-after-scope
// variants: read write large copy
// A local is used after the block that declared it has ended.
#include "corpus.h"

char copy[24];

int main(int argc, char **argv) {
  char outer[24] = "", *small, *large;
  {
    char inner[24] = "", wide[5000] = "";
    small = HIDE(&inner[0]), large = HIDE(&wide[4976]);
  }
  TWIN(ESCAPE(outer), small = large = outer);
  if (VARIANT(read)) USE(small[0]); // BUG read
  if (VARIANT(write)) small[23] = 1; // BUG write
  if (VARIANT(large)) USE(large[23]); // BUG large
  if (VARIANT(copy)) memcpy(copy, small, sizeof copy); // BUG copy
}
