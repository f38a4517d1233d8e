// expect: heap-buffer-overflow
// variants: sprintf snprintf fprintf
// The fortified forms of printf check what they read and write.
#include "corpus.h"

int __sprintf_chk(char *out, int level, size_t room, const char *format, ...);
int __snprintf_chk(char *out, size_t size, int level, size_t room, const char *format, ...);
int __fprintf_chk(FILE *stream, int level, const char *format, ...);

int main(int argc, char **argv) {
  char *out = heap_letters(TWIN(7, 8));
  TWIN(, out[7] = 0);
  if (VARIANT(sprintf)) __sprintf_chk(out, 1, 100, "%d", HIDE(1234567)); // BUG sprintf
  if (VARIANT(snprintf)) __snprintf_chk(out, 8, 1, 100, "%d", HIDE(1234567)); // BUG snprintf
  if (VARIANT(fprintf)) __fprintf_chk(stdout, 1, "<%s>", out); // BUG fprintf
  free(out);
}
