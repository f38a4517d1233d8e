// expect: heap-buffer-overflow
// variants: gettimeofday getrusage epoll_wait setsockopt open
// asan: misses, it does not intercept these
// A record or a path that goes to the kernel is one byte short.
#include "corpus.h"

#include <fcntl.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>

static void *volatile room;
#define ROOM(type) (room = HIDE(calloc(1, sizeof(type) - TWIN(1, 0))))

int main(int count, char **words) {
  int set = epoll_create1(0);
  epoll_ctl(set, EPOLL_CTL_ADD, eventfd(1, 0), &(struct epoll_event){EPOLLIN});
  if (!strcmp(words[1], "gettimeofday"))
    gettimeofday(ROOM(struct timeval), NULL); // BUG gettimeofday
  if (!strcmp(words[1], "getrusage")) getrusage(RUSAGE_SELF, ROOM(struct rusage)); // BUG getrusage
  if (!strcmp(words[1], "epoll_wait"))
    epoll_wait(set, ROOM(struct epoll_event), 1, 0); // BUG epoll_wait
  if (!strcmp(words[1], "setsockopt"))
    setsockopt(-1, SOL_SOCKET, SO_KEEPALIVE, ROOM(int), sizeof(int)); // BUG setsockopt
  if (!strcmp(words[1], "open")) open(memcpy(ROOM(char[4]), "a/b", 3), O_RDONLY); // BUG open
  free(room);
}
