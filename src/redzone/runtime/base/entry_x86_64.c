// Learns how the entries of entry_x86_64.h can save the vector registers.
#include "base/entry_x86_64.h"

#include <cpuid.h>

__attribute__((used)) bool rz_has_xsave;

void base_on_prepare(void) {
  unsigned a, b, c, d;
  rz_has_xsave = __get_cpuid(1, &a, &b, &c, &d) && (c & bit_OSXSAVE);
}
