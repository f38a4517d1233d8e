// redzone-cc -g -O1 -fsanitize=fuzzer fuzz.c -o fuzz && ./fuzz
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 13 || memcmp(data, "record-name:", 12) != 0)
    return 0;
  char *name = malloc(4);
  memcpy(name, data + 12, size - 12);
  free(name);
  return 0;
}
