#include "checkers/leaks/roots.h"

#include "process/thread.h"
#include "process/vmas.h"

enum { SKIPPED_LIMIT = 1 << 22 };

// It stays off the stack, which may be a fiber's small one, and out of the scanned memory.
static struct leak_roots {
  uintptr_t copied[8192];
  size_t skipped_count, next_skipped;
  struct rz_range skipped[SKIPPED_LIMIT]; // sorted by address
} *leak_roots;

static void skip_range(struct rz_range range) {
  if (range.begin >= range.end || leak_roots->skipped_count == SKIPPED_LIMIT)
    return;
  struct rz_range *at = &leak_roots->skipped[leak_roots->skipped_count++];
  for (; at > leak_roots->skipped && at[-1].begin > range.begin; at--)
    at[0] = at[-1];
  *at = range;
}

static void skip_dead_stacks(const struct rz_stack_top *top) {
  RZ_FOR_EACH_THREAD (thread) {
    uintptr_t sp = thread == rz_self ? top->sp : RZ_LOAD(thread->stopped_at);
    if (rz_range_has(thread->stack, sp) && !thread->switches_stacks)
      skip_range((struct rz_range){thread->stack.begin, sp});
  }
  RZ_FOR_EACH_ENDED(ended) {
    bool is_still_there = RZ_LOAD(rz_hold) && RZ_LOAD(ended->tid);
    if (!is_still_there && rz_range_has(ended->stack, ended->mark) && rz_is_marked(ended))
      skip_range(ended->stack);
  }
}

static void scan_copy(struct rz_vma vma, void *scanner) {
  uintptr_t copy = (uintptr_t)leak_roots->copied;
  for (uintptr_t at = rz_align_up(vma.range.begin, sizeof at); at < vma.range.end;) {
    size_t size =
        rz_read_memory((void *)copy, at, rz_min(vma.range.end - at, sizeof leak_roots->copied));
    rz_scan(scanner, (struct rz_range){copy, copy + size});
    at = size ? at + size : rz_align_up(at + 1, RZ_PAGE);
  }
}

static void scan_in_place(struct rz_vma vma, void *scanner) { rz_scan(scanner, vma.range); }

static void scan_used_pages(struct rz_scanner *scanner, struct rz_vma vma) {
  // After a fork, shared pages are there without being mapped yet.
  if (vma.is_shared && vma.range.end - vma.range.begin <= 16 * RZ_MIB)
    scan_copy(vma, scanner);
  else
    rz_used_pages_each(vma, scan_copy, scanner);
}

// VMAs come in address order, so one pass through the skipped ranges serves them all.
static void scan_vma(struct rz_vma vma, void *scanner) {
  if (rz_in_heap(vma.range.begin) && !vma.is_readable)
    rz_spans_guard(vma.range);
  if (!vma.is_readable || vma.is_constant || vma.is_reserved)
    return;
  size_t *next = &leak_roots->next_skipped;
  for (struct rz_range rest = vma.range; rest.begin < rest.end;) {
    while (*next < leak_roots->skipped_count && leak_roots->skipped[*next].end <= rest.begin)
      ++*next;
    struct rz_range gap = *next < leak_roots->skipped_count ? leak_roots->skipped[*next]
                                                            : (struct rz_range){rest.end, rest.end};
    vma.range = (struct rz_range){rest.begin, rz_min(gap.begin, rest.end)};
    if (gap.begin > rest.begin)
      scan_used_pages(scanner, vma);
    rest.begin = gap.end;
  }
}

bool rz_leak_roots_scan(struct rz_scanner *scanner, const struct rz_stack_top *top) {
  if (!leak_roots)
    leak_roots = rz_private_memory(sizeof *leak_roots);
  leak_roots->skipped_count = leak_roots->next_skipped = 0;
  skip_dead_stacks(top);
  rz_scan_private_roots(scanner, top);
  return rz_vmas_each(scan_vma, scanner);
}

void rz_leak_block_scan(struct rz_scanner *scanner, const struct rz_span *span,
                        struct rz_range block) {
  struct rz_vma vma = {.range = block};
  // The page tables of one alias do not show what was written through another.
  if (block.end - block.begin >= RZ_MIB && RZ_HEAP_ALIASES == 1)
    rz_used_pages_each(vma, span->is_guarded ? scan_copy : scan_in_place, scanner);
  else if (span->is_guarded)
    scan_copy(vma, scanner);
  else
    rz_scan(scanner, block);
}
