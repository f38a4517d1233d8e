// Everything that the shared runtime announces, and every question that it asks.
//
// A checker, or a shared folder, listens by defining a function of the same type under its folder's
// name: `heap_on_start` hears `rz_on_start`, and `heap_answer_has_failed` would be asked by
// `rz_ask_has_failed`. The build finds those, and defines each event as inlined calls of its
// listeners, the shared folders' first and then the checkers' in the order of the mode's row. So an
// event that nobody hears costs nothing.
//
// Unless it says otherwise, an event comes on the thread that it concerns, with none of the
// runtime's locks held, and may come inside a signal handler.
#pragma once

#include "base/base.h"
#include "config.h"

#include <pthread.h>
#include <signal.h>
#include <ucontext.h>

// How the answers to a question are combined.
#define RZ_EVENT void
#define RZ_ANY bool        // true as soon as one says so
#define RZ_ALL bool        // false as soon as one says so
#define RZ_FOLD(type) type // each answer replaces the last argument, for the next and for the asker

// A constant, for work that only a listener needs.
#define RZ_IS_HEARD(event) event##_IS_HEARD

// Gives each thread's record a zeroed `struct rz_PART_thread`, which later threads inherit.
#define RZ_THREAD_STATE(part) \
  struct rz_##part##_thread *rz_##part##_thread(const struct rz_thread *thread); \
  struct rz_thread *rz_##part##_owner(const struct rz_##part##_thread *state)
#define RZ_DEFINE_THREAD_STATE(part) \
  RZ_ALWAYS_INLINE struct rz_##part##_thread *rz_##part##_thread(const struct rz_thread *thread) { \
    return &((struct rz_thread_record *)thread)->part; \
  } \
  RZ_ALWAYS_INLINE struct rz_thread *rz_##part##_owner(const struct rz_##part##_thread *state) { \
    return (struct rz_thread *)((char *)state - offsetof(struct rz_thread_record, part)); \
  }

struct rz_acquisition;
struct rz_field;
struct rz_header;
struct rz_mutex;
struct rz_scanner;
struct rz_stack_top;
struct rz_thread;

// Start and end -----------------------------------------------------------------------------------

// Once, before anything is allocated. Neither options nor libc's functions can be used yet.
RZ_EVENT rz_on_prepare(void);

// Once each, in this order and before the program's constructors. The first two are for
// rz_options_parse: what the program's own functions give, and then clang's variables.
RZ_EVENT rz_on_default_options(void);
RZ_EVENT rz_on_option_variables(char **environment);
RZ_EVENT rz_on_start(char **environment);
RZ_EVENT rz_on_started(void); // every listener has had the one before

// A checked shared library is about to run its constructors, or has run its destructors.
RZ_EVENT rz_on_library_loaded(uintptr_t inside);
RZ_EVENT rz_on_library_unloading(uintptr_t inside);

// Whether the code at `pc` is a library's that was built without checks, and acts for itself.
RZ_ANY rz_ask_is_unchecked_library(uintptr_t pc);

// Whether malloc may return a block that libc's own free cannot take.
RZ_ANY rz_ask_replaces_malloc(void);

// main has returned, or exit was called. Handlers and destructors are yet to run.
RZ_EVENT rz_on_exit_called(void);

// They have run, so what is wrong with the program's last state can be reported. `top` is where
// the thread stood when it began to exit. It may come twice.
RZ_EVENT rz_on_exiting(const struct rz_stack_top *top);

// The process is about to end, by any way that we see.
RZ_EVENT rz_on_ending(void);

// Whether an option says that the finding does not count. Under rz_finding_lock.
RZ_ANY rz_ask_is_waived(const struct rz_field *record);

// A finding counts, and is about to be shown. Under rz_finding_lock, like the next, which follows
// its report. Leaks have neither.
RZ_EVENT rz_on_finding(const struct rz_field *record);
RZ_EVENT rz_on_finding_shown(void);

// Whether the program's end is to say how many findings there were.
RZ_ANY rz_ask_counts_findings(void);

// Whether findings that the program went on after make it fail.
RZ_FOLD(bool) rz_ask_has_failed(bool so_far);

// Threads -----------------------------------------------------------------------------------------

// On the creator, around the call of libc and with signals blocked.
RZ_EVENT rz_on_thread_creating(struct rz_thread *child);
RZ_EVENT rz_on_thread_created(struct rz_thread *child, bool has_failed);
RZ_EVENT rz_on_thread_joinable(pthread_t thread); // between those, unless it starts detached

// For a thread that the program has created. Its stack is known, and signals are blocked.
RZ_EVENT rz_on_thread_begin(struct rz_thread *thread);

// Just before the next, and only on the thread itself, which still has its record.
RZ_EVENT rz_on_thread_ending(void);

// After the program's destructors. In the child of a fork, also for each thread that has vanished.
RZ_EVENT rz_on_thread_end(struct rz_thread *thread);

// Before the call.
RZ_EVENT rz_on_thread_detaching(pthread_t thread);

// The thread may be leaving frames without returning from them.
RZ_EVENT rz_on_frames_abandoned(void);
RZ_EVENT rz_on_long_jump(void *jump_buffer); // just after the one above

// A garbage collector is scanning this part of a stack, and must also mark what belongs to its
// frames and lies elsewhere.
typedef void rz_marker(uintptr_t begin, uintptr_t end);
RZ_EVENT rz_on_stack_marked(struct rz_range stack, rz_marker *mark);

// Whether the thread touches no memory and stops by itself when it wakes, so that a hold of all
// threads need not signal it. Asked on the holder.
RZ_ANY rz_ask_is_asleep(const struct rz_thread *thread);

// Fork --------------------------------------------------------------------------------------------

// In this order, which is also how locks nest everywhere. The threads' own lock comes between the
// last two. A lock that a signal handler may take belongs to the last.
RZ_EVENT rz_on_fork_begin(void);
RZ_EVENT rz_on_fork_lock(void);
RZ_EVENT rz_on_fork_lock_innermost(void);
RZ_EVENT rz_on_fork_unlock(void); // in both processes
RZ_EVENT rz_on_fork_child(void);  // once the other threads have been ended there

// Signals -----------------------------------------------------------------------------------------

// Around one of the program's handlers, in a mode that stands before them. The second does not come
// if the handler leaves by a jump.
struct rz_delivery {
  int number;
  void *handler;
  uintptr_t return_address; // on the stack for as long as the handler runs
  bool is_fault;            // or an abort
  const ucontext_t *context;
  uintptr_t notes[3]; // a listener's
};
RZ_EVENT rz_on_handler_begin(struct rz_delivery *delivery);
RZ_EVENT rz_on_handler_end(struct rz_delivery *delivery);

// Before a call that sends a signal, which may be to the thread itself, and with 0 after it.
RZ_EVENT rz_on_signal_sending(int number);

// Whether the fault has been dealt with, so that the instruction is to run again.
RZ_ANY rz_ask_handles_fault(const siginfo_t *info, ucontext_t *context);

// What was being checked, if the address that faulted is its shadow's.
RZ_FOLD(uintptr_t) rz_ask_checked_address(uintptr_t faulting);

// Mappings ----------------------------------------------------------------------------------------

// What was known of the range is void: it has been mapped, unmapped or left by a child of vfork.
RZ_EVENT rz_on_memory_reset(struct rz_range range);

// And then, if the program has mapped it to be written. `frame` is that of `via`.
RZ_EVENT rz_on_mapped(const char *via, struct rz_range pages, const void *frame);

// Before the program makes pages unreadable or replaces them.
RZ_EVENT rz_on_pages_guarded(struct rz_range pages);

// Before it asks for pages that are both writable and executable.
RZ_EVENT rz_on_writable_code(void);

// The heap ----------------------------------------------------------------------------------------

// This part of the heap holds no block. The spans' lock may be held.
RZ_EVENT rz_on_heap_unused(struct rz_range range);

// Before the program gets the block. The second is for a large one that may never be touched.
RZ_EVENT rz_on_block_allocated(uintptr_t slot, size_t slot_size, uintptr_t begin, size_t size);
RZ_EVENT rz_on_untouched_block_allocated(struct rz_range slot, struct rz_range block);

// The pointer that the program is to get. `header` is the block's new one, `earlier` is the last
// in its place, and its neighbours are `stride` away.
RZ_FOLD(uintptr_t)
rz_ask_block_pointer(struct rz_header *header, const struct rz_header *earlier, size_t size,
                     size_t stride, uintptr_t begin);

// The program is about to get the block from `via`, with the stack of that number.
RZ_EVENT rz_on_block_given(const char *via, struct rz_range block, uint32_t trace);

// `via` is freeing a live block, with the stack of that number.
RZ_EVENT rz_on_block_freeing(const char *via, struct rz_range block, uint32_t trace);

// And now it is freed, before any other thread can get it.
RZ_EVENT rz_on_block_freed(const struct rz_header *header, struct rz_range slot,
                           struct rz_range block);

// The address that a pointer stands for.
RZ_FOLD(uintptr_t) rz_ask_address_of(uintptr_t pointer);

// Whether a pointer into a block was made for it, and not for an earlier one in its place.
RZ_ALL rz_ask_is_meant_for(uintptr_t pointer, const struct rz_header *header);

// A quick test of an address in the heap, which may say yes wrongly.
RZ_ALL rz_ask_may_be_freed(uintptr_t address);

// What the heap may release along with a range that nothing will touch.
RZ_FOLD(struct rz_range) rz_ask_shadow_of(struct rz_range heap);

// Show the scanner the program's data that is kept for the thread in the runtime's own memory.
// On the scanning thread, under rz_scan_lock.
RZ_EVENT rz_on_scan_thread(struct rz_thread *thread, struct rz_scanner *scanner);

// Accesses ----------------------------------------------------------------------------------------

// The libc function `via` reads or writes for the program. `via` is null for the program itself.
// It comes before the access wherever the extent is known by then.
RZ_EVENT rz_on_access(const char *via, uintptr_t begin, size_t size, bool is_write);

// A quick test that may say no wrongly. If all say yes, the access is not announced.
RZ_ALL rz_ask_can_skip_access(uintptr_t begin, size_t size);

// How many of the first `limit` bytes at `begin` may be accessed.
RZ_FOLD(size_t) rz_ask_valid_prefix(uintptr_t begin, size_t limit);

// Whether the program itself has marked the word at `address` as unused.
RZ_ANY rz_ask_is_poisoned_by_program(uintptr_t address);

// Whether it has added the object at or near `address` to the current record, as its "region".
// Under rz_finding_lock.
RZ_ANY rz_ask_describes(uintptr_t address);

// Whether bytes have been written -----------------------------------------------------------------
//
// For libc and the heap. A pointer may be wild, and a size 0.

// A new block has no contents yet. `caller` is the code that asked for it, with that stack.
RZ_EVENT rz_on_block_unset(struct rz_range block, uint32_t trace, uintptr_t caller);

RZ_EVENT rz_on_bytes_set(uintptr_t begin, size_t size);
RZ_EVENT rz_on_bytes_copied(uintptr_t to, uintptr_t from, size_t size); // before the copy

// What `via` does depends on each of the bytes, or they leave the process.
RZ_EVENT rz_on_bytes_used(const char *via, uintptr_t begin, size_t size);

// A quick test that may say yes wrongly.
RZ_ANY rz_ask_may_be_unset(uintptr_t begin, size_t size);

// What libc shares between threads ----------------------------------------------------------------

// `via` is about to use a descriptor, has opened one, or is about to close those of an inclusive
// range.
RZ_EVENT rz_on_descriptor_used(const char *via, int fd);
RZ_EVENT rz_on_descriptor_opened(const char *via, int fd);
RZ_EVENT rz_on_descriptors_closing(const char *via, unsigned first, unsigned last);

// It has stayed open, but may now lead elsewhere, as after dup2 or connect.
RZ_EVENT rz_on_descriptor_replaced(const char *via, int fd);

// `via` writes to a buffer or state that all its callers share, and that has at least this size.
RZ_EVENT rz_on_static_written(const char *via, uintptr_t begin, size_t size);

// Before a call that may deadlock or corrupt memory if a signal handler makes it. It does not come
// from those that the runtime defines by hand, such as malloc.
RZ_EVENT rz_on_signal_unsafe_call(const char *via);

// Order between threads ---------------------------------------------------------------------------

// What a thread did before it released a key happens before what another does after it has
// acquired that key. See process/keys.h.
RZ_EVENT rz_on_release(uint64_t key);
RZ_EVENT rz_on_acquire(uint64_t key);

// Whether those would do anything now. While one thread is alive, they may not.
RZ_ANY rz_ask_needs_order(void);

// A release and an acquire, for before a write to a descriptor and after a read from it.
RZ_EVENT rz_on_descriptor_release(int fd);
RZ_EVENT rz_on_descriptor_acquire(int fd);

// All that any thread has done so far happens before what this one does next.
RZ_EVENT rz_on_acquire_all(void);

// Around a language runtime's own work, which neither orders nor races.
RZ_EVENT rz_on_hidden_work(bool begins);
RZ_ANY rz_ask_is_in_hidden_work(void); // which does not nest

// `via` is about to lock, signal or wait on the object. `is_taking` if it is to take a lock.
RZ_EVENT rz_on_sync_used(const char *via, uintptr_t object, size_t size, bool is_taking);

// The object is being made or has been destroyed, and so has nothing more to pass on.
RZ_EVENT rz_on_sync_renewed(uintptr_t object);

// A listener's notes, from the start of a wait to its end.
struct rz_wait {
  void *notes[3];
  pthread_t awaited;
  bool may_give_up, has_succeeded;
};

// Each second event comes however the wait ends, by cancellation too.
RZ_EVENT rz_on_join_begin(pthread_t thread, struct rz_wait *wait);
RZ_EVENT rz_on_join_end(struct rz_wait *wait);
RZ_EVENT rz_on_barrier_arrive(void *barrier, struct rz_wait *wait);
RZ_EVENT rz_on_barrier_leave(struct rz_wait *wait);
RZ_EVENT rz_on_barrier_left(const char *via, uintptr_t barrier); // which it used until then
RZ_EVENT rz_on_barrier_init(void *barrier, const pthread_barrierattr_t *attributes, unsigned count);

// Locks -------------------------------------------------------------------------------------------
//
// See process/locks.h. `via` is what the program called. `held` is how the thread holds that lock
// already, or null. The thread's set of locks changes only after the event, and the locks that a
// listener itself uses are not announced.

// Before the call, and then one of the others after it.
RZ_EVENT rz_on_lock_wanted(const char *via, const struct rz_acquisition *wanted,
                           const struct rz_acquisition *held);
RZ_EVENT rz_on_lock_taken(const char *via, const struct rz_acquisition *taken,
                          const struct rz_acquisition *held);
RZ_EVENT rz_on_lock_refused(const char *via, const struct rz_acquisition *wanted, int error);

// Before the call.
RZ_EVENT rz_on_lock_giving(const char *via, const struct rz_mutex *mutex, unsigned how,
                           const struct rz_acquisition *held);

// After the call, which may have failed.
RZ_EVENT rz_on_lock_destroyed(const char *via, const struct rz_mutex *mutex, int error);

// Blocking ----------------------------------------------------------------------------------------

// Before a call that may take a time that nothing bounds. From the rows of the libc table it comes
// only while the thread's __redzone_nonblocking is not 0.
RZ_EVENT rz_on_blocking_call(const char *name);

// Around the inner workings of a call that has been announced as one.
RZ_EVENT rz_on_blocking_excused(bool begins);

// Around a call that a signal would cut short for good. The second also comes on cancellation.
RZ_EVENT rz_on_sleep_begin(void);
RZ_EVENT rz_on_sleep_end(void);
