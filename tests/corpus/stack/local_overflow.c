// expect: stack-buffer-overflow
// variants: after before odd_size scalar large aligned memset
// An access through an escaped pointer lands just outside a local.
#include "corpus.h"

int main(int argc, char **argv) {
  char text[32] = "", odd[13] = "", large[20000];
  _Alignas(256) char aligned[256];
  int scalar = 0, over = TWIN(1, 0);
  if (VARIANT(after)) HIDE(&text[0])[31 + over] = 1; // BUG after
  if (VARIANT(before)) USE(HIDE(&text[0])[-over]); // BUG before
  if (VARIANT(odd_size)) USE(HIDE(&odd[0])[12 + over]); // BUG odd_size
  if (VARIANT(scalar)) HIDE(&scalar)[over] = 1; // BUG scalar
  if (VARIANT(large)) HIDE(&large[0])[19999 + over] = 1; // BUG large
  if (VARIANT(aligned)) HIDE(&aligned[0])[-over] = 1; // BUG aligned
  if (VARIANT(memset)) memset(text, 1, HIDE(32 + over)); // BUG memset
  CHECK((uintptr_t)HIDE(&aligned[0]) % 256 == 0);
  ESCAPE(text);
}
