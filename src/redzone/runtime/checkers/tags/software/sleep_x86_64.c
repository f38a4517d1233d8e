// Keeps a fork from cutting other threads' sleeps short.
//
// A fork holds them still by a signal, after which the kernel does not restart a call that has a
// timeout or waits for signals. So a thread in such a call gets none, and stops by itself if it
// wakes while the fork lasts.
#include "checkers/tags/thread.h"

static atomic_bool *is_asleep(const struct rz_thread *thread) {
  return &rz_tags_thread(thread)->is_asleep;
}

bool tags_software_answer_is_asleep(const struct rz_thread *thread) {
  return atomic_load(is_asleep(thread));
}

// Either a hold sees that the thread sleeps, or the thread sees the hold and takes its signal here.
void tags_software_on_sleep_begin(void) {
  if (!rz_self)
    return;
  atomic_store(is_asleep(rz_self), true);
  for (int hold; (hold = atomic_load(&rz_hold));)
    rz_wait(&rz_hold, hold);
}

void tags_software_on_sleep_end(void) {
  if (!rz_self)
    return;
  atomic_store(is_asleep(rz_self), false);
  for (int hold; (hold = atomic_load(&rz_hold));) {
    atomic_store(is_asleep(rz_self), true);
    rz_wait(&rz_hold, hold);
    atomic_store(is_asleep(rz_self), false);
  }
}
