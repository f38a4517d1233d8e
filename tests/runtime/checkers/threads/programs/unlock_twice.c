// An error path unlocks a mutex and then falls into the common exit, which unlocks it again.
// expect: mutex-misuse
#include <pthread.h>
static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static int stock = 3;
static int take(int wanted) {
  int status = 0;
  pthread_mutex_lock(&guard);
  if (wanted > stock) {
    pthread_mutex_unlock(&guard);
    status = -1;
    goto out;
  }
  stock -= wanted;
out:
  pthread_mutex_unlock(&guard); // BUG
  return status;
}
int main(void) {
  take(2);
  take(2);
  return 0;
}
