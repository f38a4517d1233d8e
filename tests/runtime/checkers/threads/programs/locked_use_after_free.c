// A worker frees an account under the lock, and the main thread later updates it under the same lock.
// expect: use-after-free
#include <pthread.h>
#include <stdlib.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct account { long id, hits; } *volatile account;
static void *expire(void *unused) {
  pthread_mutex_lock(&lock);
  free(account);
  pthread_mutex_unlock(&lock);
  return unused;
}
int main(void) {
  account = calloc(1, sizeof *account);
  pthread_t thread;
  pthread_create(&thread, 0, expire, 0);
  pthread_join(thread, 0);
  pthread_mutex_lock(&lock);
  account->hits++; // BUG
  pthread_mutex_unlock(&lock);
  return 0;
}
