#include "heap/scan.h"

#include "events.h"
#include "process/thread.h"

struct rz_lock rz_scan_lock;

void rz_scan_registers(struct rz_scanner *scanner, const struct rz_stack_top *top) {
  rz_scan(scanner, (struct rz_range){(uintptr_t)&top->registers, (uintptr_t)(&top->registers + 1)});
}

void rz_scan_thread_arguments(struct rz_scanner *scanner) {
  RZ_FOR_EACH_THREAD (thread) {
    rz_scan(scanner,
            (struct rz_range){(uintptr_t)&thread->argument, (uintptr_t)(&thread->argument + 1)});
  }
}

void rz_scan_private_stacks(struct rz_scanner *scanner, const struct rz_stack_top *top) {
  RZ_FOR_EACH_THREAD (thread) {
    uintptr_t sp = thread == rz_self ? top->sp : RZ_LOAD(thread->stopped_at);
    struct rz_range signal_stack = {(uintptr_t)thread->signal_stack,
                                    (uintptr_t)thread->signal_stack + RZ_SIGNAL_STACK_SIZE};
    if (thread->signal_stack && rz_range_has(signal_stack, sp))
      rz_scan(scanner, (struct rz_range){sp, signal_stack.end});
    rz_on_scan_thread(thread, scanner);
  }
}

void rz_spans_guard(struct rz_range pages) {
  uintptr_t end = rz_min(pages.end, rz_unit_begin(rz_units_used));
  for (uintptr_t at = rz_align_down(pages.begin, RZ_UNIT); at < end; at += RZ_UNIT) {
    struct rz_span *span = rz_span_at(at);
    if (span)
      span->is_guarded = true;
  }
}

void heap_on_pages_guarded(struct rz_range pages) {
  if (!rz_in_heap(pages.begin))
    return;
  rz_lock(&rz_scan_lock);
  rz_spans_guard(pages);
  rz_unlock(&rz_scan_lock);
}
