// expect: clean
// flags: -lz
// The system's zlib writes both the packed and the unpacked bytes.
#include <string.h>
#include <zlib.h>
int main(void) {
  static const unsigned char text[] = "row, row, row, row your boat";
  unsigned char packed[128], plain[64];
  uLongf packed_size = sizeof packed, plain_size = sizeof plain;
  if (compress(packed, &packed_size, text, sizeof text) != Z_OK) return 2;
  if (uncompress(plain, &plain_size, packed, packed_size) != Z_OK) return 2;
  return memcmp(plain, text, sizeof text) != 0;
}
