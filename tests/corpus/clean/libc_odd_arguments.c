// expect: clean
// Null arguments that a function allows, calls that fail, and sizes beyond what is written.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <locale.h>
#include <netdb.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

static void null_arguments(void) {
  time(NULL);
  times(NULL);
  assert(setlocale(LC_ALL, NULL) && ctermid(NULL));
  assert(!sigaction(SIGUSR1, NULL, NULL) && !sigprocmask(SIG_BLOCK, NULL, NULL));
  assert(!sigaltstack(NULL, NULL) && !prlimit(0, RLIMIT_CORE, NULL, NULL));
  assert(!clock_getres(CLOCK_REALTIME, NULL) && getgroups(0, NULL) >= 0);
  assert(!poll(NULL, 0, 0) && !select(0, NULL, NULL, NULL, &(struct timeval){0}));
  assert(!mblen(NULL, 0) && !mbrtowc(NULL, NULL, 0, NULL) && wcrtomb(NULL, 0, NULL) == 1);
  assert(mbstowcs(NULL, "abc", 0) == 3 && confstr(_CS_PATH, NULL, 0));
  assert(!setvbuf(stdin, NULL, _IOFBF, 4096));
  free(getcwd(NULL, 0));
  free(realpath(".", NULL));
  iconv_t how = iconv_open("UTF-8", "ASCII");
  assert(!iconv(how, NULL, NULL, NULL, NULL));
  iconv_close(how);
  struct addrinfo *found;
  assert(!getaddrinfo("127.0.0.1", NULL, &(struct addrinfo){AI_NUMERICHOST}, &found));
  freeaddrinfo(found);
}

// Each is given too little room, and none gets as far as using it.
static void failures(void *tiny) {
  assert(stat("no/such/file", tiny) && fstat(-1, tiny) && getrusage(99, tiny));
  assert(getrlimit(-1, tiny) && clock_gettime(-99, tiny) && getitimer(99, tiny));
  assert(waitpid(-1, tiny, WNOHANG) == -1 && epoll_wait(-1, tiny, 9, 0) == -1);
  assert(getsockname(-1, tiny, &(socklen_t){99}) && readlink("no/such/link", tiny, 99) == -1);
  assert(!inet_pton(AF_INET6, "no address", tiny) && !inet_ntop(-1, tiny, tiny, 99));
  assert(bind(-1, tiny, -1) && setsockopt(-1, SOL_SOCKET, SO_KEEPALIVE, tiny, -1));
  char *end = NULL, *past = (char *)tiny + 1;
  assert(!strtol(past, &end, 1) && !strtoull(past, &end, -1) && !strtoll(past, NULL, 37) && !end);
  assert(!wcstol(tiny, NULL, 1) && errno == EINVAL);
  assert(open((char *)1, O_RDONLY) == -1 && errno == EFAULT);
}

static void generous_sizes(void) {
  char *address = malloc(sizeof "0.0.0.0");
  int *type = malloc(sizeof *type), fd = socket(AF_UNIX, SOCK_DGRAM, 0);
  assert(inet_ntop(AF_INET, &(struct in_addr){0}, address, 99));
  assert(!getsockopt(fd, SOL_SOCKET, SO_TYPE, type, &(socklen_t){99}));
  assert(strftime(address, 99, "%Y", &(struct tm){0}));
  free(address);
  free(type);
}

int main(void) {
  void *tiny = malloc(1);
  null_arguments();
  failures(tiny);
  generous_sizes();
  free(tiny);
}
