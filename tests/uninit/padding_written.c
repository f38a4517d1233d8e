// expect: use-of-uninitialized-value
// Every member of a message is set, but its padding goes down the pipe unwritten.
#include <stdlib.h>
#include <unistd.h>
struct note { char tag; double when; };
int main(void) {
  int ends[2];
  struct note *note = malloc(sizeof *note);
  if (pipe(ends)) return 2;
  note->tag = 'w';
  note->when = 1.5;
  long sent = write(ends[1], note, sizeof *note); // BUG
  free(note);
  return sent < 0;
}
