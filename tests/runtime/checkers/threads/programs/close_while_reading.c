// One thread closes a descriptor that another has used, and nothing orders the two.
// expect: data-race
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>
static void *logger(void *fd) { return (void *)write(*(int *)fd, "x", 1); }
int main(void) {
  int log = open("/dev/null", O_WRONLY);
  pthread_t thread;
  pthread_create(&thread, 0, logger, &log);
  usleep(200000);
  close(log); // BUG
  pthread_join(thread, 0);
  return 0;
}
