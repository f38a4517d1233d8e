// expect: heap-buffer-overflow
// variants: memcpy memmove memset strcpy stpcpy strncpy strcat strncat read fread fgets printf
// asan: misses, it does not intercept these fortified forms
// A fortified call is told that its buffer is large, as when the compiler knows only a bound.
#include "corpus.h"

#include <sys/mman.h>
#include <unistd.h>

ssize_t __read_chk(int file, void *out, size_t size, size_t room);
size_t __fread_chk(void *out, size_t room, size_t size, size_t count, FILE *stream);
char *__fgets_chk(char *out, size_t room, int size, FILE *stream);
int __printf_chk(int level, const char *format, ...);

int main(int argc, char **argv) {
  char *out = heap_letters(TWIN(9, 10)), *nine = heap_string("123456789");
  size_t n = HIDE(10), room = HIDE(100);
  int file = memfd_create("data", 0);
  CHECK(pwrite(file, "0123456789abc", 13, 0) == 13);
  FILE *stream = fdopen(file, "r");
  TWIN(, out[9] = 0);
  if (VARIANT(printf)) __printf_chk(1, "<%s>", out); // BUG printf
  out[0] = 0;
  if (VARIANT(memcpy)) __builtin___memcpy_chk(out, nine, n, room); // BUG memcpy
  if (VARIANT(memmove)) __builtin___memmove_chk(out, nine, n, room); // BUG memmove
  if (VARIANT(memset)) __builtin___memset_chk(out, 0, n, room); // BUG memset
  if (VARIANT(strcpy)) __builtin___strcpy_chk(out, nine, room); // BUG strcpy
  if (VARIANT(stpcpy)) USE(__builtin___stpcpy_chk(out, nine, room)); // BUG stpcpy
  if (VARIANT(strncpy)) __builtin___strncpy_chk(out, nine, n, room); // BUG strncpy
  if (VARIANT(strcat)) __builtin___strcat_chk(out, nine, room); // BUG strcat
  if (VARIANT(strncat)) __builtin___strncat_chk(out, nine, n, room); // BUG strncat
  if (VARIANT(read)) USE(__read_chk(file, out, n, room)); // BUG read
  if (VARIANT(fread)) USE(__fread_chk(out, room, 1, n, stream)); // BUG fread
  if (VARIANT(fgets)) USE(__fgets_chk(out, room, n, stream)); // BUG fgets
  ESCAPE(out);
  fclose(stream);
  free(out);
  free(nine);
}
