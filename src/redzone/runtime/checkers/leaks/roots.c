// Reads the process's mappings, less the exclusions, through copies that cannot fault.
#include "checkers/leaks/roots.h"

#include "base/options.h"
#include "checkers/leaks/exclusions.h"
#include "checkers/leaks/regions.h"
#include "process/thread.h"
#include "process/vmas.h"

// It stays off the stack, which may be a fiber's small one, and out of the scanned memory.
static struct leak_roots {
  uintptr_t copied[8192];
  uintptr_t original; // of the copy
  const struct rz_range *next_excluded, *excluded_end;
} *leak_roots;

uintptr_t rz_leak_word_address(const void *scanned) {
  uintptr_t offset = (uintptr_t)scanned - (uintptr_t)leak_roots->copied;
  return offset < sizeof leak_roots->copied ? leak_roots->original + offset : (uintptr_t)scanned;
}

static void scan_copy(struct rz_vma vma, void *scanner) {
  uintptr_t copy = (uintptr_t)leak_roots->copied;
  for (uintptr_t at = rz_align_up(vma.range.begin, sizeof at); at < vma.range.end;) {
    size_t size =
        rz_read_memory((void *)copy, at, rz_min(vma.range.end - at, sizeof leak_roots->copied));
    leak_roots->original = at;
    rz_scan(scanner, (struct rz_range){copy, copy + size});
    if (size == sizeof leak_roots->copied && rz_options.use_unaligned)
      size -= sizeof at; // a pointer may lie across two copies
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

// For memory that is otherwise no root.
static void scan_root_regions_in(struct rz_scanner *scanner, struct rz_vma vma) {
  struct rz_range all = vma.range;
  for (size_t i = 0; rz_options.use_root_regions && i < rz_root_region_count; i++) {
    vma.range = (struct rz_range){rz_max(all.begin, rz_root_regions[i].begin),
                                  rz_min(all.end, rz_root_regions[i].end)};
    if (vma.range.begin < vma.range.end)
      scan_used_pages(scanner, vma);
  }
}

// VMAs come in address order, so one pass through the exclusions serves them all.
static void scan_vma(struct rz_vma vma, void *scanner) {
  if (rz_in_heap(vma.range.begin) && !vma.is_readable)
    rz_spans_guard(vma.range);
  if (rz_in_heap(vma.range.begin) && vma.is_readable)
    scan_root_regions_in(scanner, vma);
  if (!vma.is_readable || vma.is_constant || vma.is_reserved)
    return;
  const struct rz_range **next = &leak_roots->next_excluded;
  for (struct rz_range rest = vma.range; rest.begin < rest.end;) {
    while (*next < leak_roots->excluded_end && (*next)->end <= rest.begin)
      ++*next;
    struct rz_range gap =
        *next < leak_roots->excluded_end ? **next : (struct rz_range){rest.end, rest.end};
    vma.range = (struct rz_range){rest.begin, rz_min(gap.begin, rest.end)};
    if (gap.begin > rest.begin)
      scan_used_pages(scanner, vma);
    vma.range = (struct rz_range){rz_max(gap.begin, rest.begin), rz_min(gap.end, rest.end)};
    scan_root_regions_in(scanner, vma);
    rest.begin = gap.end;
  }
}

bool rz_leak_roots_scan(struct rz_scanner *scanner, const struct rz_stack_top *top) {
  if (!leak_roots)
    leak_roots = rz_private_memory(sizeof *leak_roots);
  size_t count;
  leak_roots->next_excluded = rz_exclusions_list(top, &count);
  leak_roots->excluded_end = leak_roots->next_excluded + count;
  if (rz_options.use_registers)
    rz_scan_registers(scanner, top);
  rz_scan_thread_arguments(scanner);
  if (rz_options.use_stacks)
    rz_scan_private_stacks(scanner, top);
  return rz_vmas_each(scan_vma, scanner);
}

void rz_leak_block_scan(struct rz_scanner *scanner, const struct rz_span *span,
                        struct rz_range block) {
  if (rz_options.use_unaligned) // the slot has room for that
    block.end = rz_align_up(block.end, sizeof(uintptr_t));
  struct rz_vma vma = {.range = block};
  // The page tables of one alias do not show what was written through another.
  if (block.end - block.begin >= RZ_MIB && RZ_HEAP_ALIASES == 1)
    rz_used_pages_each(vma, span->is_guarded ? scan_copy : scan_in_place, scanner);
  else if (span->is_guarded)
    scan_copy(vma, scanner);
  else
    rz_scan(scanner, block);
}
