// All that is mapped is a root, so each option use_* that is off takes its kind of memory out.
#include "checkers/leaks/exclusions.h"

#include "base/options.h"
#include "checkers/leaks/joins.h"
#include "checkers/leaks/regions.h"
#include "checkers/leaks/thread_locals.h"
#include "process/modules.h"

enum { MOST_EXCLUSIONS = 1 << 22 };

static struct rz_range *exclusions;
static size_t exclusion_count;

void rz_exclusions_prepare(void) {
  if (!rz_options.use_stacks || !rz_options.use_tls || rz_root_regions)
    rz_thread_locals_init();
}

static void exclude(struct rz_range range) {
  if (range.begin >= range.end || exclusion_count == MOST_EXCLUSIONS)
    return;
  struct rz_range *at = &exclusions[exclusion_count++];
  for (; at > exclusions && at[-1].begin > range.begin; at--)
    at[0] = at[-1];
  *at = range;
}

static void exclude_dead_stacks(const struct rz_stack_top *top) {
  RZ_FOR_EACH_THREAD (thread) {
    uintptr_t sp = thread == rz_self ? top->sp : RZ_LOAD(thread->stopped_at);
    if (rz_range_has(thread->stack, sp) && !thread->switches_stacks)
      exclude((struct rz_range){thread->stack.begin, sp});
  }
  RZ_FOR_EACH_ENDED(ended) {
    bool is_still_there = RZ_LOAD(rz_hold) && RZ_LOAD(ended->tid);
    if (is_still_there || !rz_range_has(ended->stack, ended->mark) || !rz_is_marked(ended))
      continue;
    exclude(ended->stack);
    // libc's descriptor follows, with the thread's result. Its first words lead to live blocks.
    pthread_t handle = ended->stack.end;
    if (rz_is_unjoinable(handle))
      exclude((struct rz_range){handle + 2 * sizeof handle, handle + RZ_OLD_DESCRIPTOR_SIZE});
  }
}

static void exclude_unused_parts_of(const struct rz_thread *thread) {
  // The kernel has put a stopped thread's registers on its stack, below its own frames.
  uintptr_t stopped_at = RZ_LOAD(thread->stopped_at);
  struct rz_range registers = {stopped_at, stopped_at ? thread->interrupted_at : 0};
  if (!rz_options.use_registers)
    exclude(registers);
  if (!rz_options.use_tls) {
    exclude(rz_thread_locals_of(thread));
    exclude(rz_dtv_of(thread));
  }
  if (rz_options.use_stacks)
    return;
  struct rz_range frames = thread->stack;
  if (rz_range_has(frames, thread->handle))
    frames.end = rz_thread_locals_of(thread).begin;
  if (rz_range_has(frames, registers.begin)) {
    exclude((struct rz_range){frames.begin, registers.begin});
    frames.begin = registers.end;
  }
  exclude(frames);
}

static int exclude_globals(struct dl_phdr_info *module, size_t size, void *unused) {
  (void)size, (void)unused;
  exclude(rz_module_range(module));
  return 0;
}

static bool ranges_overlap(struct rz_range a, struct rz_range b) {
  return a.begin < b.end && b.begin < a.end;
}

static int empty_if_in_module(struct dl_phdr_info *module, size_t size, void *region) {
  (void)size;
  if (ranges_overlap(rz_module_range(module), *(struct rz_range *)region))
    *(struct rz_range *)region = (struct rz_range){0, 0};
  return 0;
}

// Globals, stacks and thread-local variables stay roots, whatever the program says of a region.
static void exclude_region(struct rz_range region) {
  if (region.begin >= region.end || !rz_modules_each_unlocked(empty_if_in_module, &region))
    return;
  RZ_FOR_EACH_THREAD (thread) {
    if (RZ_LOAD(thread->state) != RZ_THREAD_UNUSED &&
        (thread->switches_stacks || ranges_overlap(region, thread->stack) ||
         ranges_overlap(region, rz_thread_locals_of(thread))))
      return;
  }
  exclude(region);
}

const struct rz_range *rz_exclusions_list(const struct rz_stack_top *top, size_t *count) {
  if (!exclusions)
    exclusions = rz_private_memory(MOST_EXCLUSIONS * sizeof *exclusions);
  exclusion_count = 0;
  exclude_dead_stacks(top);
  RZ_FOR_EACH_THREAD (thread) {
    if (RZ_LOAD(thread->state) == RZ_THREAD_RUNNING && thread->tid)
      exclude_unused_parts_of(thread);
  }
  if (!rz_options.use_registers)
    exclude((struct rz_range){(uintptr_t)top, (uintptr_t)(top + 1)});
  if (!rz_options.use_globals)
    rz_modules_each_unlocked(exclude_globals, NULL);
  for (size_t i = 0; i < RZ_FORMER_ROOT_REGIONS; i++)
    exclude_region(rz_former_root_regions[i]);
  for (size_t i = 0; !rz_options.use_root_regions && i < rz_root_region_count; i++)
    exclude_region(rz_root_regions[i]);
  *count = exclusion_count;
  return exclusions;
}
