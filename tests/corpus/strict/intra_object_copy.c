// expect: intra-object-overflow
// flags: --strict
// variants: memcpy memcpy_source memmove strcpy strncpy
// asan: misses, the copy stays inside the block
// A copy runs off an array member into the next member.
#include "corpus.h"

struct account {
  int id;
  char name[8];
  int privileged;
};

int main(int argc, char **argv) {
  struct account *account = HIDE(calloc(1, sizeof *account));
  char *text = heap_string(TWIN("12345678", "1234567"));
  size_t size = strlen(text) + 1;
  if (VARIANT(memcpy)) memcpy(account->name, text, size); // BUG memcpy
  if (VARIANT(memcpy_source)) memcpy(text, account->name, size); // BUG memcpy_source
  if (VARIANT(memmove)) memmove(account->name, text, size); // BUG memmove
  if (VARIANT(strcpy)) strcpy(account->name, text); // BUG strcpy
  if (VARIANT(strncpy)) strncpy(account->name, text, size); // BUG strncpy
  ESCAPE(account);
  free(account);
  free(text);
}
