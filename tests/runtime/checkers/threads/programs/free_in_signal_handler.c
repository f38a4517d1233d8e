// A timer's signal handler frees a block, although it could have interrupted the allocator.
// expect: signal-unsafe-call
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>
static char *volatile pending;
static volatile sig_atomic_t expired;
static void on_timeout(int number) {
  free(pending); // BUG
  expired = 1;
}
int main(void) {
  struct itimerval soon = {.it_value = {.tv_usec = 5000}};
  pending = strdup("request");
  signal(SIGALRM, on_timeout);
  setitimer(ITIMER_REAL, &soon, 0);
  while (!expired) usleep(1000);
  return 0;
}
