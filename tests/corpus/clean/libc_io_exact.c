// expect: clean
// stdio, system calls and sorting are given exactly enough room, and errno stays theirs.
#include "corpus.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

static int by_byte(const void *a, const void *b) { return *(const char *)a - *(const char *)b; }

static void system_calls(char *block, int file) {
  struct iovec parts[] = {{block, 4}, {NULL, 0}, {block + 4, 6}};
  int pair[2];
  CHECK(write(file, block, 10) == 10 && pwrite(file, block, 10, 10) == 10);
  CHECK(read(file, block, 10) == 10 && pread(file, block, 10, 0) == 10);
  CHECK(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) == 0);
  CHECK(writev(pair[0], parts, 3) == 10 && readv(pair[1], parts, 3) == 10);
  CHECK(send(pair[0], block, 10, 0) == 10 && recv(pair[1], block, 10, 0) == 10);
  CHECK(write(file, block + 10, 0) == 0 && read(-1, block, 10) == -1 && errno == EBADF);
}

static void streams(char *block, FILE *stream) {
  char *line = NULL;
  size_t room = 0;
  CHECK(fwrite(block, 2, 5, stream) == 5 && fputs("\n", stream) >= 0);
  rewind(stream);
  CHECK(fread(block, 5, 2, stream) == 2 && fgets(block, 10, stream) && strlen(block) == 9);
  CHECK(getline(&line, &room, stream) > 0 && puts(block) >= 0);
  CHECK(!fgets(block, 10, stream) && fread(block, 1, 10, stream) == 0);
  fclose(stream);
  free(line);
}

int main(void) {
  char *block = heap_letters(10);
  int file = memfd_create("data", 0);
  system_calls(block, file);
  streams(block, fdopen(file, "r+"));
  qsort(block, 10, 1, by_byte);
  qsort(block + 10, 0, 1, by_byte);
  CHECK(block[0] == 0 && bsearch("a", block, 10, 1, by_byte));
  free(block);
}
