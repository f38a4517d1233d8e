// What a mode must give the shared runtime. Its folder is on the include path, and its hooks.h
// defines RZ_MODE_NAME, `struct rz_mode_thread`, those of the traits below in which it differs,
// and the hooks on hot paths:
//
//   rz_mode_open_slot(slot, slot_size, begin, size)   a block was allocated in the slot
//   rz_mode_close_slot(slot, slot_size)               it was freed
//   rz_mode_maybe_freed(address)                      false if surely not in a freed block
//   rz_mode_surely_valid(begin, size)                 a quick test that may say no wrongly
//
// A mode without a heap needs none of the hooks that concern memory.
#pragma once

#include "core/arch.h"

#include "hooks.h"

#ifndef RZ_MODE_IS_CLANGS // the checks and the heap are clang's own
#define RZ_MODE_IS_CLANGS false
#endif
#ifndef RZ_MODE_HAS_HEAP // ours, in place of the program's allocator
#define RZ_MODE_HAS_HEAP true
#endif
#ifndef RZ_MODE_HAS_RED_ZONES // the heap has those and a quarantine, and leaks count
#define RZ_MODE_HAS_RED_ZONES false
#endif
#ifndef RZ_MODE_HAS_TAGS // pointers to blocks do: see tagging/blocks.h
#define RZ_MODE_HAS_TAGS false
#define rz_untagged(pointer) ((uintptr_t)(pointer))
#endif
#define RZ_MODE_FINDS_MEMORY_ERRORS (RZ_MODE_HAS_RED_ZONES || RZ_MODE_HAS_TAGS)
#ifndef RZ_HEAP_SIZE // if less than its space, the heap is mapped there again and again
#define RZ_HEAP_SIZE RZ_HEAP_SPACE
#endif
#ifndef RZ_MODE_FINDS_RACES // it is told how threads are ordered: see race/order.h
#define RZ_MODE_FINDS_RACES false
#endif
#ifndef RZ_MODE_HALTS // the default of halt_on_error
#define RZ_MODE_HALTS true
#endif
#ifndef RZ_MODE_STATUS // the exit status after findings; with 1, halting aborts
#define RZ_MODE_STATUS 1
#endif
#ifndef RZ_MODE_VARIABLE // clang's for its options, and the function that gives their defaults
#define RZ_MODE_VARIABLE "ASAN_OPTIONS"
#define RZ_MODE_DEFAULTS(what) __asan_default_##what
#endif
#ifndef RZ_MODE_ON_BLOCKING // a statement, for a function of the shared runtime that may block
#define RZ_MODE_ON_BLOCKING(name) (void)0
#endif
#ifndef RZ_MODE_EXCUSE_BLOCKING // a statement, for around what such a function calls in turn
#define RZ_MODE_EXCUSE_BLOCKING(begins) (void)0
#endif
#ifndef RZ_MODE_ON_START // a statement, for when the options have been read
#define RZ_MODE_ON_START() (void)0
#endif
#ifndef RZ_MODE_ON_FORKING // a statement, for before any of our locks is taken for a fork
#define RZ_MODE_ON_FORKING() (void)0
#endif
#ifndef RZ_MODE_WHILE_ASLEEP // a declaration, for the scope of a call that a signal would cut short
#define RZ_MODE_WHILE_ASLEEP (void)0
#define RZ_MODE_IS_ASLEEP(thread) false // in such a scope, so a hold need not signal it
#endif
#ifndef RZ_MODE_ON_FAULT // true if it has mended the fault. It may also report it
#define RZ_MODE_ON_FAULT(info, context) false
#endif
#ifndef RZ_MODE_ON_ENDING // a statement, for when the program is about to end
#define RZ_MODE_ON_ENDING() (void)0
#endif

// Statements for the modes that follow the order between threads. Others never compile them.
#if RZ_MODE_FINDS_RACES
#define RZ_ORDERING(...) __VA_ARGS__
#else
#define RZ_ORDERING(...) (void)0
#endif

struct rz_thread;
struct rz_scanner;

// Called once, before any memory is allocated.
void rz_mode_init(void);

// The address space that the mode keeps for itself, which holds no pointers.
struct rz_range rz_mode_reserved(void);

// Called on the thread itself. In the child of a fork, `end` is also called for vanished threads.
void rz_mode_thread_begin(struct rz_thread *thread);
void rz_mode_thread_end(struct rz_thread *thread);

// Take and release the mode's locks, around a fork.
void rz_mode_lock(void);
void rz_mode_unlock(void);

// Scan the program's data that the mode keeps for this thread in private memory.
void rz_mode_scan_thread(struct rz_thread *thread, struct rz_scanner *scanner);

// Like rz_mode_open_slot, for a large block whose memory may never be touched.
void rz_mode_open_untouched(struct rz_range slot, struct rz_range block);

// This part of the heap holds no block.
void rz_mode_close_heap(struct rz_range range);

// The shadow of this part of the heap, in a mode with red zones.
struct rz_range rz_mode_shadow_of(struct rz_range range);

// The thread may be leaving frames without returning from them. For optional/nonlocal.c.
void rz_mode_abandon_frames(void);

// The program has unmapped this range.
void rz_mode_forget(struct rz_range range);

// Check an access that the libc function `via` makes for the program.
void rz_mode_check(const char *via, uintptr_t begin, size_t size, bool is_write);

// How many of the first `limit` bytes at `begin` may be accessed, if it finds memory errors.
size_t rz_mode_valid_prefix(uintptr_t begin, size_t limit);

// Turn the address that faulted in a check into the one that was being checked.
uintptr_t rz_mode_fault_address(uintptr_t address);

// Add the object at or near `address`, if there is one, to the current record as its "region".
void rz_mode_describe(uintptr_t address);
