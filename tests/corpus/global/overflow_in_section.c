// expect: global-buffer-overflow
// A global in a section that is no table of the linker's has red zones.
#include "corpus.h"

__attribute__((section(".fast_data"))) char name[10] = "placed";

int main(void) {
  USE(HIDE(&name[0])[TWIN(10, 9)]); // BUG
}
