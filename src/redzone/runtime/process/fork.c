#include "process/fork.h"

#include "process/mappings.h"
#include "process/thread.h"

void rz_before_fork(void) {
  rz_on_fork_begin();
  rz_on_fork_lock();
  rz_lock(&rz_threads_lock);
  rz_on_fork_lock_innermost();
}

void rz_after_fork(void) {
  rz_unlock(&rz_threads_lock);
  rz_on_fork_unlock();
}

void rz_after_fork_in_child(void) {
  rz_after_fork();
  rz_become_child();
}

void rz_become_child(void) {
  rz_mappings_forked();
  rz_threads_forked();
  rz_on_fork_child();
}
