#include "findings/locks.h"

#include "findings/record.h"

void rz_record_lock(const char *key, struct rz_saved_lock lock) {
  const struct rz_mutex *mutex = &rz_mutexes[lock.mutex];
  rz_record_open(key, '{');
  if (lock.mutex) {
    rz_record_address("address", mutex->address);
    if (mutex->generation == lock.generation)
      rz_ask_describes(mutex->address);
    else
      rz_record_flag("destroyed", true);
  }
  if (lock.is_shared)
    rz_record_flag("shared", true);
  if (lock.made)
    rz_record_trace("made", rz_trace_get(lock.made));
  if (lock.taken)
    rz_record_trace("taken", rz_trace_get(lock.taken));
  rz_record_close('}');
}

void rz_record_locks(uint32_t saved) {
  const struct rz_saved_locks *locks = rz_saved_locks(saved);
  rz_record_open("locks", '[');
  for (size_t i = 0; i < locks->count; i++)
    rz_record_lock(NULL, locks->list[i]);
  rz_record_close(']');
}
