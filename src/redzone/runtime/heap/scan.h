// The conservative scanner behind sweeps and the leak check. It shows its user every aligned word
// that might be a pointer.
#pragma once

#include "core/system.h"
#include "heap/spans.h"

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

// The live end of the scanning thread's stack, and the registers that go with it.
struct rz_stack_top {
  uintptr_t sp;
  struct rz_registers registers;
};

RZ_INLINE void rz_stack_top_save(struct rz_stack_top *top) {
  rz_registers_save(&top->registers);
  top->sp = rz_stack_pointer();
}

// The program's data that lies in the runtime's own memory, and the scanning thread's registers.
void rz_scan_private_roots(struct rz_scanner *scanner, const struct rz_stack_top *top);

// The program is about to make these pages unreadable, and they may be the heap's.
void rz_heap_guard(struct rz_range pages);

// The same, for a holder of rz_scan_lock.
void rz_spans_guard(struct rz_range pages);
