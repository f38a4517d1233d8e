// libc hands a thread's handle out again, so each step here may lose a fact but never invents one.
#include "checkers/leaks/joins.h"

#include "base/index.h"
#include "findings/finding.h"

// An entry is a handle with one of these in its low bits. A later handle may take its place.
enum join_state { JOINABLE, BEING_JOINED, WAS_JOINED, WAS_DETACHED, JOIN_STATES };
enum { JOIN_ENTRIES = 1 << 14 };
static atomic_uintptr_t *join_entries;

// While it is not 0, an entry may still describe the last thread that had its handle.
static atomic_int creations_under_way;

static atomic_uintptr_t *join_entry(pthread_t thread) {
  return &join_entries[rz_hash_finish(rz_hash(0, thread)) % JOIN_ENTRIES];
}

static bool change_join_state(pthread_t thread, enum join_state from, enum join_state to) {
  return atomic_compare_exchange_strong(join_entry(thread), &(uintptr_t){thread + from},
                                        thread + to);
}

static enum join_state join_state_of(pthread_t thread) {
  uintptr_t state = creations_under_way ? JOINABLE : *join_entry(thread) - thread;
  return state < JOIN_STATES ? state : JOINABLE;
}

bool rz_is_unjoinable(pthread_t thread) { return join_state_of(thread) >= WAS_JOINED; }

void leaks_on_prepare(void) { join_entries = rz_private_memory(JOIN_ENTRIES * sizeof(uintptr_t)); }

void leaks_on_thread_creating(struct rz_thread *child) { creations_under_way++; }
void leaks_on_thread_joinable(pthread_t thread) { *join_entry(thread) = thread + JOINABLE; }
void leaks_on_thread_created(struct rz_thread *child, bool has_failed) { creations_under_way--; }
void leaks_on_fork_child(void) { creations_under_way = 0; }

// Its creator cannot say so: by then it may have ended, and another may have its handle.
void leaks_on_thread_begin(struct rz_thread *thread) {
  if (thread->starts_detached)
    *join_entry(thread->handle) = thread->handle + WAS_DETACHED;
}

void leaks_on_thread_detaching(pthread_t thread) {
  change_join_state(thread, JOINABLE, WAS_DETACHED);
}

void leaks_on_join_begin(pthread_t thread, struct rz_wait *wait) {
  enum join_state state = join_state_of(thread);
  if (state >= WAS_JOINED && rz_options.detect_invalid_join && rz_finding_begin("invalid-join")) {
    rz_record_text("message", state == WAS_JOINED ? "Joining already joined thread"
                                                  : "Joining detached thread");
    rz_finding_end();
  }
  if (change_join_state(thread, JOINABLE, BEING_JOINED))
    wait->awaited = thread;
}

void leaks_on_join_end(struct rz_wait *wait) {
  if (wait->awaited && wait->has_succeeded)
    change_join_state(wait->awaited, BEING_JOINED, WAS_JOINED);
  else if (wait->awaited) // whatever a late joiner of the handle's last thread has put there
    leaks_on_thread_joinable(wait->awaited);
}
