#include "checkers/leaks/search.h"

#include "base/options.h"
#include "checkers/leaks/exclusions.h"
#include "checkers/leaks/roots.h"
#include "findings/finding.h"
#include "findings/hooks.h"
#include "findings/suppressions.h"
#include "heap/block.h"
#include "process/hold.h"
#include "process/modules.h"
#include "process/vmas.h"

#include <errno.h>
#include <sys/auxv.h>

// An indirect leak is one that another leaked block points to.
enum mark { UNREACHED, REACHABLE, LEAKED_DIRECTLY, LEAKED_INDIRECTLY };

enum { LISTED_BLOCKS = 10, FIRST_PATIENCE_MS = 1000, LAST_PATIENCE_MS = 8000 };

struct leak_site {
  rz_trace_id trace;
  bool is_suppressed;
  size_t count, bytes, indirect_count;
  struct rz_range listed[LISTED_BLOCKS];
};

static struct leak_search {
  struct rz_scanner scanner;
  uint8_t *marks;     // parallel to rz_slot_states
  uintptr_t *pending; // marked blocks that are yet to be scanned
  size_t pending_count;
  enum mark mark;   // for the blocks that are reached now
  uintptr_t origin; // the leaked block that they are reached from
  struct leak_site *sites;
  size_t site_count;
  struct rz_range loader;
  const char *report;      // for the program's hooks
  const char *obstacle;    // why some leaks may have been missed
  uint32_t *site_of_trace; // 1 more than an index into `sites`
} *search;

#define PENDING_LIMIT (RZ_HEAP_SIZE / RZ_SMALLEST_SLOT / 8)
#define SITE_LIMIT ((size_t)1 << 24)

static uint8_t *mark_of(struct rz_block block) {
  return &search->marks[block.state - rz_slot_states];
}

static void mark_block(struct rz_block block, enum mark mark) {
  *mark_of(block) = mark;
  search->pending[search->pending_count++] = block.begin;
}

RZ_INLINE void mark_target(uintptr_t pointer, const void *word) {
  uintptr_t address = rz_ask_address_of(pointer);
  if (!rz_in_heap(address))
    return;
  // A pointer just past the end counts, and may lie in the next slot.
  struct rz_block block = rz_block_at(address - 1);
  if (!block.state || *block.state != RZ_SLOT_LIVE || address - block.begin > block.size ||
      !rz_ask_is_meant_for(pointer, block.header) || *mark_of(block) == REACHABLE ||
      (!rz_options.use_poisoned && rz_ask_is_poisoned_by_program(rz_leak_word_address(word))))
    return;
  if (*mark_of(block) == UNREACHED)
    mark_block(block, search->mark);
  else if (*mark_of(block) == LEAKED_DIRECTLY && block.begin != search->origin)
    *mark_of(block) = LEAKED_INDIRECTLY;
}

static void mark_blocks(struct rz_scanner *scanner, const uintptr_t *words, size_t count) {
  (void)scanner;
  for (size_t i = 0; i < count; i++)
    mark_target(words[i], &words[i]);
}

static void mark_blocks_unaligned(struct rz_scanner *scanner, const uintptr_t *words,
                                  size_t count) {
  (void)scanner;
  uintptr_t pointer;
  for (const char *at = (const char *)words; at + sizeof pointer <= (const char *)(words + count);
       at++) {
    __builtin_memcpy_inline(&pointer, at, sizeof pointer);
    mark_target(pointer, at);
  }
}

static void follow_pointers(void) {
  while (search->pending_count) {
    uintptr_t begin = search->pending[--search->pending_count];
    rz_leak_block_scan(&search->scanner, rz_span_at(begin - 1),
                       rz_block_range(rz_block_at(begin - 1)));
  }
}

// Returns for how many blocks `action` returned true.
static size_t for_each_live_block(bool (*action)(struct rz_block block)) {
  size_t count = 0;
  for (struct rz_span *span = rz_span_next(NULL); span; span = rz_span_next(span))
    for (size_t first = 0; first < rz_span_slots(span); first += 64)
      for (uint64_t live = rz_span_match(span, first, RZ_SLOT_LIVE); live; live &= live - 1)
        count += action(rz_span_block(span, first + __builtin_ctzl(live)));
  return count;
}

static bool is_unreached(struct rz_block block) { return *mark_of(block) == UNREACHED; }

// Such as a thread's copy of a library's thread-local variables.
static bool is_loaders(struct rz_block block) {
  struct rz_trace trace = rz_trace_get(block.header->allocated);
  return rz_options.use_ld_allocations && trace.depth && rz_range_has(search->loader, trace.pcs[0]);
}

// The program has asked us to, or the block's thread has vanished in a fork with its registers.
static bool keep_if_exempt(struct rz_block block) {
  bool keep =
      is_unreached(block) && (block.header->is_root || is_loaders(block) ||
                              rz_thread_origins[block.header->allocating_thread].registers_lost);
  if (keep)
    mark_block(block, REACHABLE);
  return keep;
}

// The only pointer may be in a register of a thread that has not stopped.
static bool keep_if_in_doubt(struct rz_block block) {
  bool keep = is_unreached(block) && rz_thread_is_at_large(block.header->allocating_thread);
  if (keep)
    mark_block(block, REACHABLE);
  return keep;
}

// Returns whether any block is unreachable.
static bool mark_reachable(const struct rz_stack_top *top, bool all_stopped) {
  rz_zero((uintptr_t)search->marks, rz_units_used * RZ_FEW_STATES);
  rz_zero((uintptr_t)search->marks + RZ_UNIT_LIMIT * RZ_FEW_STATES, rz_units_used * RZ_MANY_STATES);
  search->mark = REACHABLE;
  search->origin = 0;
  search->obstacle = NULL;
  if (!rz_leak_roots_scan(&search->scanner, top)) {
    search->obstacle = "the kernel will not list the program's memory, by /proc or by msync";
    search->pending_count = 0;
    return false;
  }
  follow_pointers();
  if (!for_each_live_block(is_unreached))
    return false;
  for_each_live_block(keep_if_exempt);
  follow_pointers();
  if (!all_stopped && for_each_live_block(keep_if_in_doubt))
    search->obstacle = "a thread that may hold the last pointer to a block does not answer signals";
  follow_pointers();
  return for_each_live_block(is_unreached);
}

static bool mark_as_leak(struct rz_block block) {
  if (!is_unreached(block))
    return false;
  search->origin = block.begin;
  search->mark = LEAKED_INDIRECTLY;
  mark_block(block, LEAKED_DIRECTLY);
  follow_pointers();
  return true;
}

static rz_trace_id trace_of(struct rz_block block) {
  return rz_trace_get(block.header->allocated).depth ? block.header->allocated : 0;
}

static bool add_to_site(struct rz_block block) {
  if (*mark_of(block) < LEAKED_DIRECTLY)
    return false;
  rz_trace_id trace = trace_of(block);
  uint32_t *number = &search->site_of_trace[trace];
  if (!*number && search->site_count < SITE_LIMIT)
    search->sites[search->site_count++] = (struct leak_site){.trace = trace};
  if (!*number)
    *number = search->site_count;
  struct leak_site *site = &search->sites[*number - 1];
  if (site->count < LISTED_BLOCKS)
    site->listed[site->count] = rz_block_range(block);
  site->count++;
  site->bytes += block.size;
  site->indirect_count += *mark_of(block) == LEAKED_INDIRECTLY;
  return true;
}

static const struct rz_field *record_site(const struct leak_site *site) {
  rz_record_begin("memory-leak");
  rz_record_trace("stack", rz_trace_get(site->trace));
  rz_record_number("size", site->bytes);
  rz_record_number("count", site->count);
  rz_record_number("indirect", site->indirect_count);
  rz_record_open("blocks", '[');
  for (size_t i = 0; i < rz_min(site->count, LISTED_BLOCKS); i++) {
    rz_record_open(NULL, '{');
    rz_record_address("address", site->listed[i].begin);
    rz_record_number("size", site->listed[i].end - site->listed[i].begin);
    rz_record_close('}');
  }
  rz_record_close(']');
  return rz_record_end();
}

static void find_leak_sites(const struct rz_stack_top *top, bool is_exiting) {
  // Stale words on the dead parts of running threads' stacks would hide leaks, so all are stopped.
  rz_used_pages_open();
  bool any_unreached = mark_reachable(top, rz_threads_stop(FIRST_PATIENCE_MS));
  if (search->obstacle)
    any_unreached = mark_reachable(top, rz_threads_stop(LAST_PATIENCE_MS));
  if (any_unreached) {
    for_each_live_block(mark_as_leak);
    for_each_live_block(add_to_site);
  }
  rz_threads_resume(is_exiting);
  rz_used_pages_close();
}

// A program may define this to turn the check off.
extern int __lsan_is_turned_off(void) __attribute__((weak));

// A leak in one of configure's probes would silently change its answer.
static bool is_configure_probe(void) {
  return rz_has_prefix(program_invocation_short_name, "conftest") &&
         !program_invocation_short_name[sizeof "conftest" - 1];
}

static void forget_sites(void) {
  for (size_t i = 0; i < search->site_count; i++)
    search->site_of_trace[search->sites[i].trace] = 0;
  search->site_count = 0;
}

static bool keep_if_suppressed(struct rz_block block) {
  uint32_t number = *mark_of(block) < LEAKED_DIRECTLY ? 0 : search->site_of_trace[trace_of(block)];
  if (number && search->sites[number - 1].is_suppressed)
    block.header->is_root = true;
  return false;
}

// Returns false if some were suppressed. Those become roots, so that what they hold is no leak.
static bool report_sites(bool is_exiting) {
  bool any_suppressed = false;
  for (struct leak_site *site = search->sites; site < search->sites + search->site_count; site++) {
    site->is_suppressed = rz_is_suppressed(record_site(site));
    any_suppressed |= site->is_suppressed;
  }
  if (!any_suppressed) {
    search->report = rz_explain_for_hooks(is_exiting);
    return true;
  }
  rz_records_clear();
  for_each_live_block(keep_if_suppressed);
  return false;
}

static int note_loader(struct dl_phdr_info *module, size_t size, void *unused) {
  (void)size, (void)unused;
  if (module->dlpi_addr && module->dlpi_addr == getauxval(AT_BASE))
    search->loader = rz_module_range(module);
  return 0;
}

static void prepare_search(void) {
  search = rz_private_memory(sizeof *search);
  search->marks = rz_private_memory(RZ_STATES_SIZE);
  search->pending = rz_private_memory(PENDING_LIMIT * sizeof *search->pending);
  search->sites = rz_private_memory(SITE_LIMIT * sizeof *search->sites);
  search->site_of_trace = rz_private_memory(sizeof *search->site_of_trace << 32);
  search->scanner =
      (struct rz_scanner){.visit = rz_options.use_unaligned ? mark_blocks_unaligned : mark_blocks};
  rz_modules_near(getauxval(AT_BASE), note_loader, NULL);
}

RZ_NOINLINE bool rz_leaks_report(const struct rz_stack_top *top, bool is_exiting) {
  if (!rz_options.detect_leaks || is_configure_probe() ||
      (__lsan_is_turned_off && __lsan_is_turned_off()))
    return false;
  rz_exclusions_prepare();
  rz_lock(&rz_finding_lock);
  rz_lock(&rz_scan_lock);
  if (!search)
    prepare_search();
  do {
    forget_sites();
    find_leak_sites(top, is_exiting);
  } while (search->site_count && !report_sites(is_exiting));
  bool any_leaks = search->site_count;
  if (search->obstacle && !any_leaks)
    RZ_FAIL("cannot check for leaks: ", search->obstacle, ". To do without, set detect_leaks=0.");
  const char *report = any_leaks ? search->report : NULL;
  rz_unlock(&rz_scan_lock);
  rz_unlock(&rz_finding_lock);
  rz_hooks_run(report, false);
  rz_suppressions_print_used();
  return any_leaks;
}
