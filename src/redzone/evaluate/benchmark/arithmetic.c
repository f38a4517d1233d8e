/* Arithmetic in registers, which a memory checker should leave alone. */
#include "bench.h"

int main(void) {
  uint64_t a = rnd(1000), b = 1;
  for (int i = 0; i < 600000000; i++) {
    a = a * 6364136223846793005ULL + 1442695040888963407ULL;
    b += a >> 33 ^ b << 3;
  }
  sum_int(b);
  return sum_print();
}
