// Finds the threads that have ended by the program's exit, and that nothing has joined or detached.
#include "base/index.h"
#include "findings/arena.h"
#include "findings/finding.h"

// One for each handle, which libc gives to a later thread only once this one has been claimed.
struct joinable {
  pthread_t handle;
  rz_thread_id thread;
  enum { JOINABLE_AWAITED, JOINABLE_RUNNING, JOINABLE_ENDED } state;
  int claims; // joins and detaches, which may come before the thread has begun
  struct joinable *next;
};

static struct joinable *joinables[1 << 10];
static struct rz_arena joinables_arena;
static struct rz_lock joinables_lock;
static RZ_THREAD_LOCAL pthread_t being_joined;

#define FOR_EACH_JOINABLE(each) \
  for (size_t bucket = 0; bucket < RZ_COUNT(joinables); bucket++) \
    for (struct joinable *each = joinables[bucket]; each; each = each->next)

// The caller unlocks.
static struct joinable *lock_joinable(pthread_t handle) {
  rz_lock(&joinables_lock);
  struct joinable **bucket = &joinables[(rz_hash(0, handle) >> 32) % RZ_COUNT(joinables)];
  for (struct joinable *each = *bucket; each; each = each->next)
    if (each->handle == handle)
      return each;
  struct joinable *fresh = rz_arena_take(&joinables_arena, sizeof *fresh);
  *fresh = (struct joinable){.handle = handle, .next = *bucket};
  return *bucket = fresh;
}

void thread_leaks_on_thread_begin(struct rz_thread *thread) {
  struct joinable *joinable = lock_joinable(thread->handle);
  int claims = joinable->state == JOINABLE_AWAITED ? joinable->claims : 0;
  joinable->claims = claims + thread->starts_detached;
  joinable->thread = thread->id;
  joinable->state = JOINABLE_RUNNING;
  rz_unlock(&joinables_lock);
}

void thread_leaks_on_thread_ending(void) {
  struct joinable *joinable = lock_joinable(rz_self->handle);
  if (joinable->state == JOINABLE_RUNNING)
    joinable->state = JOINABLE_ENDED;
  rz_unlock(&joinables_lock);
}

static void claim_thread(pthread_t handle, int change) {
  RZ_UNDISTURBED {
    struct joinable *joinable = lock_joinable(handle);
    // A second claim is for the next thread with this handle, which has yet to begin.
    if (change > 0 && joinable->claims && joinable->state == JOINABLE_ENDED) {
      joinable->state = JOINABLE_AWAITED;
      joinable->claims = 0;
    }
    joinable->claims += change;
    rz_unlock(&joinables_lock);
  }
}

void thread_leaks_on_thread_detaching(pthread_t thread) { claim_thread(thread, 1); }

// Once a join has succeeded, the handle may already be another thread's.
void thread_leaks_on_join_begin(pthread_t thread, struct rz_wait *wait) {
  claim_thread(being_joined = thread, 1);
}

void thread_leaks_on_join_end(struct rz_wait *wait) {
  if (!wait->has_succeeded)
    claim_thread(being_joined, -1);
}

void thread_leaks_on_fork_child(void) {
  for (size_t bucket = 0; bucket < RZ_COUNT(joinables); bucket++)
    joinables[bucket] = NULL;
  joinables_arena = (struct rz_arena){0};
  joinables_lock = (struct rz_lock){0};
}

static bool is_leaked(const struct joinable *joinable) {
  return joinable->state == JOINABLE_ENDED && joinable->claims <= 0;
}

// A library's threads are its own affair: D's runtime leaves them to its collector.
static bool was_started_by_library(struct rz_trace created) {
  for (size_t i = 0; i < created.depth; i++)
    if (!rz_is_runtime_code(created.pcs[i]))
      return rz_ask_is_unchecked_library(created.pcs[i]);
  return false;
}

// One finding stands for all that were started with the same stack.
static void report_thread_leak(rz_thread_id thread) {
  rz_trace_id created = rz_thread_origins[thread].created;
  size_t count = 0;
  FOR_EACH_JOINABLE (each)
    if (is_leaked(each) && rz_thread_origins[each->thread].created == created) {
      each->claims = 1;
      thread = rz_min(thread, each->thread);
      count++;
    }
  if (was_started_by_library(rz_trace_get(created)))
    return;
  rz_finding_begin_anyway("thread-leak", rz_trace_get(created));
  rz_record_text("message", "a thread has ended, and was neither joined nor detached");
  rz_record_thread("other_thread", thread);
  rz_record_number("occurrences", count);
  rz_finding_end();
}

void thread_leaks_on_exiting(const struct rz_stack_top *top) {
  if (!rz_options.report_thread_leaks)
    return;
  RZ_UNDISTURBED {
    rz_lock(&joinables_lock);
    FOR_EACH_JOINABLE (each)
      if (is_leaked(each))
        report_thread_leak(each->thread);
    rz_unlock(&joinables_lock);
  }
}
