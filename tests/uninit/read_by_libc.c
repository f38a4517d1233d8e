// expect: use-of-uninitialized-value
// variants: strlen printf memcmp send writev path time
// Each way in which libc reads bytes, of which one has not been written.
#include "corpus.h"
#include <sys/socket.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv) {
  char *text = HIDE((char *)malloc(8)), out[32];
  memcpy(text, "abc", 3), memcpy(text + 4, "efg", 4);
  TWIN(, text[3] = 'd');
  struct timespec pause;
  pause.tv_sec = 0;
  TWIN(, pause.tv_nsec = 1);
  int ends[2];
  CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  if (VARIANT(strlen)) USE(strlen(text)); // BUG strlen
  if (VARIANT(printf)) snprintf(out, sizeof out, "<%s>", text); // BUG printf
  if (VARIANT(memcmp)) USE(memcmp(text, "abcdefg", HIDE(8))); // BUG memcmp
  if (VARIANT(send)) send(ends[0], text, 8, 0); // BUG send
  if (VARIANT(writev)) writev(ends[0], &(struct iovec){text, 8}, 1); // BUG writev
  if (VARIANT(path)) USE(access(text, F_OK)); // BUG path
  if (VARIANT(time)) nanosleep(&pause, NULL); // BUG time
  ESCAPE(out);
  free(text);
}
