// expect: param-overlap
// variants: memcpy memcpy_back strcpy strncpy strcat strncat
// The source and the destination of a copy share memory.
#include "corpus.h"

int main(int argc, char **argv) {
  char text[64] = "123456789", apart[64] = "123456789";
  char *to = HIDE(&text[0]), *from = HIDE(&TWIN(text, apart)[0]);
  ESCAPE(apart);
  if (VARIANT(memcpy)) memcpy(to + 7, from, HIDE(8)); // BUG memcpy
  if (VARIANT(memcpy_back)) memcpy(to, from + 7, HIDE(8)); // BUG memcpy_back
  if (VARIANT(strcpy)) strcpy(to, from + 2); // BUG strcpy
  if (VARIANT(strncpy)) strncpy(to + 2, from, HIDE(5)); // BUG strncpy
  if (VARIANT(strcat)) strcat(to, from + 4); // BUG strcat
  if (VARIANT(strncat)) strncat(to, from + 7, HIDE(5)); // BUG strncat
  ESCAPE(text);
}
