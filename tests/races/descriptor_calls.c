// Each way to send through the kernel orders what came before it, for each way to receive.
// tsan: false alarm, as it does not know most of these calls
#include "races.h"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>

enum { WAYS = 6 };
int data[WAYS];
static int sockets[2], pipes[WAYS][2], spare[2], counter, file;

static void sender(void) {
  struct iovec part = {"x", 1};
  struct mmsghdr message = {.msg_hdr = {.msg_iov = &part, .msg_iovlen = 1}};
  for (int way = 0; way < WAYS; way++) {
    wait_turn(2 * way);
    int to = pipes[way][1];
    if (!RACY) data[way] = 1;
    if (way == 0) CHECK(sendmmsg(sockets[0], &message, 1, 0) == 1);
    if (way == 1) CHECK(pwritev2(to, &part, 1, -1, 0) == 1);
    if (way == 2) CHECK(vmsplice(to, &part, 1, 0) == 1);
    if (way == 3) CHECK(sendfile(to, file, &(off_t){0}, 1) == 1);
    if (way == 4) CHECK(splice(file, &(off_t){0}, to, NULL, 1, 0) == 1);
    if (way == 5) CHECK(eventfd_write(counter, 1) == 0);
    if (RACY) data[way] = 1; // RACE
    next_turn();
  }
}

static void receiver(void) {
  char byte;
  struct iovec part = {&byte, 1};
  struct mmsghdr message = {.msg_hdr = {.msg_iov = &part, .msg_iovlen = 1}};
  for (int way = 0; way < WAYS; way++) {
    wait_turn(2 * way + 1);
    int from = pipes[way][0];
    if (way == 0) CHECK(recvmmsg(sockets[1], &message, 1, 0, NULL) == 1);
    if (way == 1) CHECK(preadv2(from, &part, 1, -1, 0) == 1);
    if (way == 2) CHECK(splice(from, NULL, spare[1], NULL, 1, 0) == 1);
    if (way == 3) CHECK(tee(from, spare[1], 1, 0) == 1);
    if (way == 4) CHECK(vmsplice(from, &part, 1, 0) == 1);
    if (way == 5) CHECK(eventfd_read(counter, &(eventfd_t){0}) == 0);
    keep(data[way]); // RACE
    next_turn();
  }
}

int main(void) {
  CHECK(socketpair(AF_UNIX, SOCK_DGRAM, 0, sockets) == 0 && pipe(spare) == 0);
  for (int way = 0; way < WAYS; way++) CHECK(pipe(pipes[way]) == 0);
  counter = eventfd(0, 0);
  CHECK(write(file = memfd_create("", 0), "x", 1) == 1);
  together(sender, receiver);
}
