#include "process/thread.h"

#include "base/options.h"
#include "base/real.h"
#include "process/mappings.h"
#include "process/start.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/resource.h>
#include <threads.h>

extern void *__libc_stack_end;

RZ_THREAD_LOCAL struct rz_thread *rz_self;
_Atomic(struct rz_thread *) rz_threads;
struct rz_thread_origin *rz_thread_origins;
struct rz_lock rz_threads_lock;
atomic_int rz_hold;
_Atomic(struct rz_ended_thread *) rz_ended_threads;

static RZ_THREAD_LOCAL struct rz_ended_thread *own_end;
static struct rz_thread *unused_threads;
static pthread_key_t end_key;

enum { NAMED_THREADS = 1 << 24 };
static char (*thread_names)[32]; // indexed by id

static struct rz_thread *take_record(void) {
  rz_lock(&rz_threads_lock);
  struct rz_thread *thread = unused_threads;
  if (thread) {
    unused_threads = thread->next_unused;
  } else {
    thread = rz_private_memory(rz_thread_record_size);
    thread->next = RZ_LOAD(rz_threads);
    RZ_STORE(rz_threads, thread);
  }
  rz_unlock(&rz_threads_lock);
  return thread;
}

// The next thread to take the record goes on using the state that others keep in it.
static void put_record(struct rz_thread *thread) {
  RZ_STORE(thread->state, RZ_THREAD_UNUSED);
  thread->stack = (struct rz_range){0, 0};
  thread->library_frame = NULL;
  thread->deepest = 0;
  thread->argument = NULL;
  thread->destructor_rounds = 0;
  thread->leak_checks_disabled = 0;
  thread->switches_stacks = thread->stack_is_libcs = thread->is_cancelled = false;
  rz_lock(&rz_threads_lock);
  thread->next_unused = unused_threads;
  unused_threads = thread;
  rz_unlock(&rz_threads_lock);
}

rz_thread_id rz_thread_new_id(void) {
  static atomic_size_t count;
  return rz_min(atomic_fetch_add(&count, 1), RZ_THREAD_ID_LIMIT);
}

static struct rz_thread *new_thread(void) {
  struct rz_thread *thread = take_record();
  thread->id = rz_thread_new_id();
  thread->short_id = rz_min(thread->id, UINT16_MAX);
  RZ_STORE(thread->state, RZ_THREAD_STARTING);
  return thread;
}

static void become(struct rz_thread *thread) {
  thread->tid = (int)RZ_SYSCALL(gettid);
  thread->handle = pthread_self();
  rz_self = thread;
  // Either a hold sees this thread running and signals it, or this thread sees the hold.
  atomic_store(&thread->state, RZ_THREAD_RUNNING);
  for (int hold; (hold = atomic_load(&rz_hold));)
    rz_wait(&rz_hold, hold);
}

// Each call looks at the next few entries, which keeps the list to a small multiple of those in
// use.
static struct rz_ended_thread *spare_ended_entry(void) {
  enum { TRIES = 4, BATCH = RZ_PAGE / sizeof(struct rz_ended_thread) };
  static struct rz_ended_thread *cursor;
  static struct rz_ended_thread *fresh;
  static size_t fresh_count;
  for (int tries = 0; tries < TRIES && rz_ended_threads; tries++) {
    cursor = cursor && cursor->next ? cursor->next : rz_ended_threads;
    if (!rz_is_marked(cursor))
      return cursor;
  }
  if (!fresh_count) {
    fresh = rz_private_memory(BATCH * sizeof *fresh);
    fresh_count = BATCH;
  }
  struct rz_ended_thread *entry = &fresh[--fresh_count];
  entry->next = rz_ended_threads;
  RZ_STORE(rz_ended_threads, entry);
  return entry;
}

static void remember_ended(const struct rz_thread *thread) {
  rz_lock(&rz_threads_lock);
  own_end = spare_ended_entry();
  // libc's descriptor, at the top, stays in use: it owns blocks and holds the thread's result.
  uintptr_t end = thread->stack_is_libcs ? (uintptr_t)pthread_self() : thread->stack.begin;
  own_end->stack = (struct rz_range){thread->stack.begin, end};
  own_end->mark = (uintptr_t)&own_end;
  // The first thread lingers as a zombie, which would never answer a signal.
  RZ_STORE(own_end->tid, thread->tid == RZ_SYSCALL(getpid) ? 0 : thread->tid);
  rz_unlock(&rz_threads_lock);
}

// Without a stack for the handler, a stack overflow could not be reported.
static void install_signal_stack(struct rz_thread *thread) {
  if (!rz_options.use_sigaltstack)
    return;
  if (!thread->signal_stack)
    thread->signal_stack = rz_private_memory(RZ_SIGNAL_STACK_SIZE);
  stack_t stack = {.ss_sp = thread->signal_stack, .ss_size = RZ_SIGNAL_STACK_SIZE};
  RZ_SYSCALL(sigaltstack, &stack, NULL);
}

static void remove_signal_stack(struct rz_thread *thread) {
  stack_t stack = {0};
  RZ_SYSCALL(sigaltstack, NULL, &stack);
  if (stack.ss_sp == thread->signal_stack)
    RZ_SYSCALL(sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

static void end_thread(void *record) {
  struct rz_thread *thread = record;
  // Ask to be called again, so as to come after the program's own destructors.
  if (++thread->destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS) {
    pthread_setspecific(end_key, thread);
    return;
  }
  rz_on_thread_ending();
  remember_ended(thread); // first, so that a hold finds it in one list or the other
  RZ_STORE(thread->state, RZ_THREAD_ENDING);
  atomic_signal_fence(memory_order_seq_cst);
  rz_self = NULL;
  rz_mappings_settle(); // a sweep may be reading this stack
  rz_on_thread_end(thread);
  remove_signal_stack(thread);
  put_record(thread);
}

void rz_threads_init(void) {
  rz_thread_origins = rz_private_memory((RZ_THREAD_ID_LIMIT + 1UL) * sizeof *rz_thread_origins);
  thread_names = rz_private_memory(NAMED_THREADS * sizeof *thread_names);
  struct rz_thread *thread = new_thread();
  struct rlimit limit = {0};
  RZ_SYSCALL(getrlimit, RLIMIT_STACK, &limit);
  uintptr_t top = (uintptr_t)__libc_stack_end;
  thread->stack = (struct rz_range){top - rz_min(limit.rlim_cur, RZ_GIB), top};
  become(thread);
}

void rz_threads_start(void) {
  pthread_key_create(&end_key, end_thread);
  pthread_setspecific(end_key, rz_self);
  install_signal_stack(rz_self);
}

void rz_threads_forked(void) {
  RZ_FOR_EACH_THREAD (thread) {
    if (thread == rz_self) {
      thread->tid = (int)RZ_SYSCALL(gettid);
    } else if (thread->state != RZ_THREAD_UNUSED) {
      // Its record may be half updated, so it is not reused. What it held is no leak.
      rz_thread_origins[thread->short_id].registers_lost = true;
      rz_on_thread_end(thread);
      thread->tid = 0;
    }
  }
}

struct rz_thread *rz_thread_current(void) {
  rz_ensure_ready();
  if (!rz_self && !own_end) { // libc started this thread for its own purposes
    become(new_thread());
    pthread_setspecific(end_key, rz_self);
  }
  return rz_self;
}

void rz_thread_set_name(rz_thread_id id, const char *name) {
  for (size_t i = 0; id < NAMED_THREADS && i < sizeof *thread_names - 1; i++)
    thread_names[id][i] = *name ? *name++ : 0;
}

const char *rz_thread_name(rz_thread_id id) { return id < NAMED_THREADS ? thread_names[id] : ""; }

bool rz_has_other_threads(void) {
  RZ_FOR_EACH_THREAD (thread)
    if (thread != rz_self && (thread->state == RZ_THREAD_STARTING ||
                              (thread->state == RZ_THREAD_RUNNING && thread->tid)))
      return true;
  return false;
}

int rz_tid_of(rz_thread_id id) {
  RZ_FOR_EACH_THREAD (thread)
    if (thread->id == id && RZ_LOAD(thread->state) == RZ_THREAD_RUNNING)
      return thread->tid;
  return 0;
}

struct rz_thread *rz_thread_with_handle(pthread_t handle) {
  RZ_FOR_EACH_THREAD (thread)
    if (RZ_LOAD(thread->state) == RZ_THREAD_RUNNING && thread->tid && thread->handle == handle)
      return thread;
  return NULL;
}

struct rz_thread *rz_thread_borrow(void) {
  struct rz_thread *thread = rz_thread_current();
  return thread ? thread : take_record();
}

void rz_thread_give_back(struct rz_thread *thread) {
  if (thread != rz_self)
    put_record(thread);
}

void rz_thread_abandon_frames(void) {
  if (rz_self)
    rz_self->library_frame = NULL;
  rz_on_frames_abandoned();
}

void rz_thread_long_jump(void *jump_buffer) {
  rz_thread_abandon_frames();
  rz_on_long_jump(jump_buffer);
}

// Nothing says whether the stack that is being left will ever be resumed.
void rz_thread_switch_stacks(void) {
  struct rz_thread *thread = rz_thread_current();
  if (thread)
    thread->switches_stacks = true;
  rz_thread_abandon_frames();
}

RZ_NOINLINE rz_trace_id rz_thread_trace_slowly(const struct rz_thread *thread, const void *frame) {
  if (thread->library_frame > frame)
    frame = thread->library_frame;
  const struct rz_frame_link *link = frame;
  if (!RZ_CONFIG_CONTEXTS || !rz_unwind_rule_at(link->pc).is_checked_code)
    return rz_trace_to_own_code(frame, rz_thread_stack_limit(thread, frame));
  return rz_context_trace(rz_context_at(link->pc))
             ?: rz_context_remember(
                    rz_context_at(link->pc),
                    rz_trace_to_own_code(frame, rz_thread_stack_limit(thread, frame)));
}

const void *rz_library_enter(const void *frame) {
  struct rz_thread *thread = rz_thread_current();
  if (!thread)
    return NULL;
  const void *outer = thread->library_frame;
  if (rz_range_has(thread->stack, (uintptr_t)frame))
    thread->library_frame = frame;
  return outer;
}

void rz_library_leave(const void *const *outer) {
  if (rz_self)
    rz_self->library_frame = *outer;
}

static struct rz_range own_stack(void) {
  pthread_attr_t attributes;
  void *base = NULL;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &base, &size);
    pthread_attr_destroy(&attributes);
  }
  return (struct rz_range){(uintptr_t)base, (uintptr_t)base + size};
}

static void *begin_thread(void *record) {
  struct rz_thread *thread = record;
  become(thread);
  pthread_setspecific(end_key, thread);
  thread->stack = own_stack();
  install_signal_stack(thread);
  rz_on_thread_begin(thread);
  if (thread->signal_mask != UINT64_MAX)
    RZ_SYSCALL(rt_sigprocmask, SIG_SETMASK, &thread->signal_mask, NULL, sizeof thread->signal_mask);
  void *argument = thread->argument;
  __asm__ volatile("" : "+r"(argument) : : "memory"); // in a register before it leaves the record
  thread->argument = NULL;
  return thread->routine(argument);
}

static bool has_own_stack(const pthread_attr_t *attributes) {
  void *base = NULL;
  size_t size = 0;
  // Without a stack, glibc gives `base` as 0 minus the size.
  return attributes && pthread_attr_getstack(attributes, &base, &size) == 0 && base &&
         (uintptr_t)base + size != 0;
}

static bool asks_to_detach(const pthread_attr_t *attributes) {
  int state = PTHREAD_CREATE_JOINABLE;
  return attributes && pthread_attr_getdetachstate(attributes, &state) == 0 &&
         state == PTHREAD_CREATE_DETACHED;
}

static bool has_own_signal_mask(const pthread_attr_t *attributes) {
#if __GLIBC_PREREQ(2, 32)
  sigset_t mask;
  return attributes && pthread_attr_getsigmask_np(attributes, &mask) == 0;
#else
  return false;
#endif
}

RZ_INTERCEPT(int, pthread_create, pthread_t *handle, const pthread_attr_t *attributes,
             void *(*routine)(void *), void *argument) {
  rz_on_blocking_call("pthread_create");
  struct rz_thread *parent = rz_thread_borrow();
  struct rz_thread *thread = new_thread();
  rz_thread_origins[thread->id].created = rz_thread_trace(parent, __builtin_frame_address(0));
  rz_thread_origins[thread->id].parent = parent->id;
  rz_thread_give_back(parent);
  thread->routine = routine;
  thread->argument = argument;
  thread->stack_is_libcs = !has_own_stack(attributes);
  bool is_detached = thread->starts_detached = asks_to_detach(attributes);

  // The thread inherits a full mask, so that no handler runs on it before it has its record.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigdelset(&all, SIGSEGV); // libc may fault on a stack that the program gave it
  pthread_sigmask(SIG_SETMASK, &all, &before);
  thread->signal_mask = has_own_signal_mask(attributes) ? UINT64_MAX : before.__val[0];
  rz_on_thread_creating(thread);
  int error = RZ_REAL(pthread_create)(handle, attributes, begin_thread, thread);
  if (!error && !is_detached)
    rz_on_thread_joinable(*handle);
  rz_on_thread_created(thread, error != 0);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (error)
    put_record(thread);
  return error;
}

bool rz_thread_start_own(void *(*routine)(void *)) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigdelset(&all, SIGSEGV);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t handle;
  int error = RZ_REAL(pthread_create)(&handle, NULL, routine, NULL);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return !error;
}

// glibc's goes to its own pthread_create directly. thrd_join reads the low half of the result.
RZ_REPLACE(int, thrd_create, thrd_t *handle, thrd_start_t routine, void *argument) {
  int error = rz_own_pthread_create(handle, NULL, (void *(*)(void *))(void *)routine, argument);
  if (error)
    return error == ENOMEM ? thrd_nomem : thrd_error;
  return thrd_success;
}

RZ_INTERCEPT(int, pthread_detach, pthread_t handle) {
  rz_ensure_ready();
  rz_on_thread_detaching(handle);
  return RZ_REAL(pthread_detach)(handle);
}

RZ_REPLACE(int, thrd_detach, thrd_t handle) {
  return rz_own_pthread_detach(handle) ? thrd_error : thrd_success;
}

RZ_INTERCEPT(int, pthread_cancel, pthread_t handle) {
  rz_ensure_ready();
  RZ_FOR_EACH_THREAD (thread) {
    enum rz_thread_state state = RZ_LOAD(thread->state);
    if (state == RZ_THREAD_STARTING || (state == RZ_THREAD_RUNNING && thread->handle == handle))
      thread->is_cancelled = true;
  }
  return RZ_REAL(pthread_cancel)(handle);
}
