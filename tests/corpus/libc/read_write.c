// expect: heap-buffer-overflow
// variants: read pread readv write pwrite writev recv recvfrom send sendto
// A system call moves one byte more than a block holds.
#include "corpus.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

int main(int argc, char **argv) {
  char *block = heap_letters(TWIN(9, 10));
  struct iovec parts[] = {{block, 4}, {block + 4, 6}};
  int file = memfd_create("data", 0), pair[2];
  CHECK(ftruncate(file, 100) == 0);
  CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0 && write(pair[1], "0123456789", 10) == 10);
  if (VARIANT(read)) USE(read(file, block, 10)); // BUG read
  if (VARIANT(pread)) USE(pread(file, block, 10, 5)); // BUG pread
  if (VARIANT(readv)) USE(readv(file, parts, 2)); // BUG readv
  if (VARIANT(write)) USE(write(file, block, 10)); // BUG write
  if (VARIANT(pwrite)) USE(pwrite(file, block, 10, 5)); // BUG pwrite
  if (VARIANT(writev)) USE(writev(file, parts, 2)); // BUG writev
  if (VARIANT(recv)) USE(recv(pair[0], block, 10, 0)); // BUG recv
  if (VARIANT(recvfrom)) USE(recvfrom(pair[0], block, 10, 0, NULL, NULL)); // BUG recvfrom
  if (VARIANT(send)) USE(send(pair[0], block, 10, 0)); // BUG send
  if (VARIANT(sendto)) USE(sendto(pair[0], block, 10, 0, NULL, 0)); // BUG sendto
  free(block);
}
