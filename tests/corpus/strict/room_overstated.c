// expect: stack-buffer-overflow
// flags: --strict
// variants: snprintf swprintf fgets read getcwd
// asan: misses, what is written happens to fit
// A call is told that its buffer has more room than it has.
#include "corpus.h"

#include <limits.h>
#include <unistd.h>
#include <wchar.h>

int main(int argc, char **argv) {
  char text[PATH_MAX];
  wchar_t wide[10];
  size_t room = HIDE(sizeof text + TWIN(1, 0));
  FILE *empty = tmpfile();
  if (VARIANT(snprintf)) snprintf(text, room, "%d", argc); // BUG snprintf
  if (VARIANT(swprintf)) swprintf(wide, HIDE(TWIN(11, 10)), L"%d", argc); // BUG swprintf
  if (VARIANT(fgets)) USE(fgets(text, room, empty)); // BUG fgets
  if (VARIANT(read)) USE(read(fileno(empty), text, room)); // BUG read
  if (VARIANT(getcwd)) USE(getcwd(text, room)); // BUG getcwd
  snprintf(text, INT_MAX, "%d", argc); // a way to say that there is no limit
  fclose(empty);
}
