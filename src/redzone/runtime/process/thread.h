// One record for each thread of the program. Records are reused and never unmapped, so the list
// may be walked without a lock.
#pragma once

#include "base/system.h"
#include "events.h"
#include "process/contexts.h"
#include "process/trace.h"
#include "process/unwind_rules.h"

#include <pthread.h>

enum rz_thread_state {
  RZ_THREAD_UNUSED,
  RZ_THREAD_STARTING,
  RZ_THREAD_RUNNING,
  RZ_THREAD_ENDING,
};

// Threads are numbered from 0, the main one. Later threads than fit share the last number.
typedef uint32_t rz_thread_id;
enum { RZ_THREAD_ID_LIMIT = (1 << 30) - 1 };

#define RZ_SIGNAL_STACK_SIZE (128 * RZ_KIB)

struct rz_thread {
  struct rz_range stack;     // empty where it is not known
  const void *library_frame; // see RZ_ALLOCATING
  uintptr_t deepest;         // its stack pointer has been this low, if it is not 0
  rz_thread_id id;
  uint16_t short_id; // for a heap block's header, where all from 65,535 on are alike
  unsigned leak_checks_disabled;
  _Atomic enum rz_thread_state state;
  int tid;
  pthread_t handle;
  atomic_bool is_cancelled;
  int destructor_rounds;
  bool starts_detached;
  bool switches_stacks;        // so frames below its stack pointer may be live
  bool stack_is_libcs;         // and so holds nothing of the program's once the thread has ended
  atomic_uintptr_t stopped_at; // its stack pointer while a scan holds it still, else 0
  uintptr_t interrupted_at;    // then, where its own frames end and the signal's begins
  atomic_int last_hold;        // the latest value of rz_hold that it has stopped for
  void *(*routine)(void *);
  void *argument;
  uint64_t signal_mask;
  void *signal_stack;
  struct rz_thread *next, *next_unused;
};

// With what RZ_THREAD_STATE adds.
extern const size_t rz_thread_record_size;

struct rz_thread_origin {
  rz_trace_id created;
  rz_thread_id parent;
  bool registers_lost; // in a fork; kept under the short id
};

// Null until the thread first needs a record, and again after it has ended.
extern RZ_THREAD_LOCAL struct rz_thread *rz_self;
extern _Atomic(struct rz_thread *) rz_threads;
extern struct rz_thread_origin *rz_thread_origins; // indexed by id
extern struct rz_lock rz_threads_lock;

// While threads are held still, a number that earlier holds did not have. Otherwise 0.
extern atomic_int rz_hold;

#define RZ_FOR_EACH_THREAD(thread) \
  for (struct rz_thread *thread = RZ_LOAD(rz_threads); thread; thread = thread->next)

void rz_threads_init(void);
void rz_threads_start(void);
void rz_threads_forked(void);

// For reports. A long name is cut short, and one that was never set is "".
void rz_thread_set_name(rz_thread_id id, const char *name);
const char *rz_thread_name(rz_thread_id id);

bool rz_has_other_threads(void);

// The kernel's number for it, or 0 unless it is running.
int rz_tid_of(rz_thread_id id);

// Null unless such a thread is running.
struct rz_thread *rz_thread_with_handle(pthread_t handle);

// A thread of the runtime's, which has no record and takes none of the program's signals.
bool rz_thread_start_own(void *(*routine)(void *));

// For a thread, or for a fiber that is to count as one.
rz_thread_id rz_thread_new_id(void);

// This thread's record, made now if need be. Null once the thread has ended.
struct rz_thread *rz_thread_current(void);

// The thread may be leaving frames without returning from them, or be going to another stack.
void rz_thread_abandon_frames(void);
void rz_thread_long_jump(void *jump_buffer);
void rz_thread_switch_stacks(void);

// The live end of a thread's stack, and the registers that go with it.
struct rz_stack_top {
  uintptr_t sp;
  struct rz_registers registers;
};

// The caller's frame is scanned, so it must have no buffer in which stale words could lie.
RZ_INLINE void rz_stack_top_save(struct rz_stack_top *top) {
  rz_registers_save(&top->registers);
  top->sp = rz_stack_pointer();
}

// A record for one heap operation, for a thread that has none: libc frees memory after the last
// destructor has run.
struct rz_thread *rz_thread_borrow(void);
void rz_thread_give_back(struct rz_thread *thread);

// A thread that has given up its record. It may yet run libc's clean-up and the program's last
// destructors, and libc then keeps its stack for reuse. An entry lasts for as long as its mark.
struct rz_ended_thread {
  atomic_int tid; // 0 once it is known to have gone
  atomic_int last_hold;
  struct rz_range stack; // empty unless it is libc's
  uintptr_t mark; // a thread-local word, which points to this entry until its memory is reused
  struct rz_ended_thread *next;
};
extern _Atomic(struct rz_ended_thread *) rz_ended_threads;

#define RZ_FOR_EACH_ENDED(ended) \
  for (struct rz_ended_thread *ended = RZ_LOAD(rz_ended_threads); ended; ended = ended->next)

RZ_INLINE bool rz_is_marked(const struct rz_ended_thread *ended) {
  return rz_word_equals(ended->mark, (uint32_t)(uintptr_t)ended);
}

// On a fiber's or a signal's stack, only the current page is sure to be there.
RZ_INLINE uintptr_t rz_thread_stack_limit(const struct rz_thread *thread, const void *frame) {
  return rz_range_has(thread->stack, (uintptr_t)frame) ? thread->stack.end
                                                       : rz_align_up((uintptr_t)frame + 1, RZ_PAGE);
}

// For the one below, where its stack is new, or its caller is a library's or on another stack.
rz_trace_id rz_thread_trace_slowly(const struct rz_thread *thread, const void *frame);

// The call stack of the exported function whose frame is `frame`.
RZ_INLINE rz_trace_id rz_thread_trace(const struct rz_thread *thread, const void *frame) {
  if (RZ_CONFIG_CONTEXTS)
    return rz_context_trace(rz_context_at(((const struct rz_frame_link *)frame)->pc))
               ?: rz_thread_trace_slowly(thread, frame);
  if (RZ_LIKELY(rz_is_known_own_code(((const struct rz_frame_link *)frame)->pc)) &&
      RZ_LIKELY((uintptr_t)frame >= thread->stack.begin) &&
      RZ_LIKELY((uintptr_t)frame < thread->stack.end))
    return rz_trace_capture(frame, thread->stack.end);
  return rz_thread_trace_slowly(thread, frame);
}

// Evaluate a call of a libc function that allocates for the program. libc has no frame pointers,
// so the block's trace starts from the interceptor instead.
#define RZ_ALLOCATING(call) \
  ({ \
    const void *outer_ __attribute__((cleanup(rz_library_leave))) = \
        rz_library_enter(__builtin_frame_address(0)); \
    (call); \
  })
const void *rz_library_enter(const void *frame);
void rz_library_leave(const void *const *outer);
