// The conservative scanner behind sweeps and the leak check. It shows its user every aligned word
// that might be a pointer.
#pragma once

#include "base/system.h"
#include "heap/spans.h"
#include "process/thread.h"

// Held for a whole scan. No span goes out of use meanwhile.
extern struct rz_lock rz_scan_lock;

struct rz_scanner {
  void (*visit)(struct rz_scanner *scanner, const uintptr_t *words, size_t count);
  size_t cost; // bytes read so far, and other work as the bytes that take as long
};

// Memory that is sure to be readable.
RZ_INLINE void rz_scan(struct rz_scanner *scanner, struct rz_range range) {
  uintptr_t begin = rz_align_up(range.begin, sizeof(uintptr_t));
  if (begin >= range.end)
    return;
  scanner->cost += range.end - begin;
  scanner->visit(scanner, (const uintptr_t *)begin, (range.end - begin) / sizeof(uintptr_t));
}

// The scanning thread's.
void rz_scan_registers(struct rz_scanner *scanner, const struct rz_stack_top *top);

// The program's data that lies in the runtime's own memory: what threads that have yet to start
// were given, and frames on signal stacks or off any stack.
void rz_scan_thread_arguments(struct rz_scanner *scanner);
void rz_scan_private_stacks(struct rz_scanner *scanner, const struct rz_stack_top *top);

// The program has made these pages of the heap unreadable, or is about to.
void rz_spans_guard(struct rz_range pages);
