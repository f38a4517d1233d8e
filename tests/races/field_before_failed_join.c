// A field's read is kept while a thread that does not come after it may still do something.
#include "races.h"

_Alignas(8) volatile char fields[8];
static pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;

static void reader(void) {
  usleep(20000); // until main waits
  keep(fields[0]); // RACE
  pthread_mutex_lock(&own), pthread_mutex_unlock(&own);
  keep(fields[1]);
  next_turn(), wait_turn(2);
}

int main(void) {
  pthread_t thread = start(reader);
  CHECK(pthread_timedjoin_np(thread, NULL, after_ms(100)) == ETIMEDOUT);
  wait_turn(1);
  fields[TWIN(0, 2)] = 1; // RACE
  next_turn(), join(thread);
}
