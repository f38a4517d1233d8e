#include "checkers/tags/mismatch.h"

#include "checkers/tags/locals.h"
#include "checkers/tags/storage.h"
#include "checkers/tags/thread.h"
#include "findings/finding.h"
#include "heap/block.h"
#include "process/modules.h"

// How far from an access its object is looked for.
#define FARTHEST_OBJECT (8 * RZ_KIB)
enum { SHOWN_ON_EACH_SIDE = 4 };

struct cause {
  const char *kind; // null if there is none
  struct rz_block block;
  struct rz_range variable;
  const struct rz_local *local;
  bool is_global;
};

static bool has_tag(struct rz_block block, rz_tag tag) {
  return block.state && block.header->tag == tag;
}

static bool is_live(struct rz_block block) { return block.state && *block.state == RZ_SLOT_LIVE; }

// Tags are few, so a far block that has this one is blamed only if nothing else fits.
static struct cause cause_in_heap(uintptr_t address, rz_tag tag) {
  struct rz_block here = rz_block_at(address);
  bool is_inside = here.state && rz_range_has(rz_block_range(here), address);
  if (has_tag(here, tag) && (is_live(here) || is_inside))
    return (struct cause){is_live(here) ? "heap-buffer-overflow" : "use-after-free", .block = here};
  struct cause found = {0};
  size_t count = 0;
  if (is_live(here) && here.header->earlier_tag == tag) {
    found.kind = "use-after-free"; // and the slot has been reused
    count++;
  }
  size_t adjacent = here.state ? here.slot.end - here.slot.begin : RZ_SMALLEST_SLOT;
  for (size_t step = 0; step <= FARTHEST_OBJECT; step += RZ_SMALLEST_SLOT)
    for (int side = -1; side <= 1; side += 2) {
      struct rz_block block = rz_block_at(address + side * step);
      if (!has_tag(block, tag) || block.begin == found.block.begin)
        continue;
      if (!count++)
        found = (struct cause){"heap-buffer-overflow", .block = block};
      if (count == 1 && step <= adjacent)
        return found;
    }
  return count == 1 ? found : (struct cause){0};
}

static struct cause ended_local_at(uintptr_t address, rz_tag tag) {
  RZ_FOR_EACH_THREAD (thread) {
    size_t count = rz_tags_thread(thread)->ended_count;
    for (size_t age = 1; age <= rz_min(count, RZ_ENDED_LOCALS); age++) {
      struct rz_ended_local ended = rz_tags_thread(thread)->ended[(count - age) % RZ_ENDED_LOCALS];
      struct rz_range range = {rz_untagged(ended.pointer), rz_untagged(ended.pointer) + ended.size};
      if (rz_tag_of(ended.pointer) == tag && rz_range_has(range, address))
        return (struct cause){
            ended.has_returned ? "stack-use-after-return" : "stack-use-after-scope",
            .variable = range, .local = rz_is_local(ended.local) ? ended.local : NULL};
    }
  }
  return (struct cause){0};
}

static bool is_tagged(uintptr_t address, rz_tag tag) {
  return rz_can_read_tag(address) && rz_tag_at(address) == tag;
}

// The nearest run of granules that have the tag, or an empty range.
static struct rz_range run_near(uintptr_t address, rz_tag tag) {
  address = rz_align_down(address, RZ_TAG_GRANULE);
  for (size_t step = 0; step <= FARTHEST_OBJECT; step += RZ_TAG_GRANULE) {
    uintptr_t at = is_tagged(address - step, tag) ? address - step : address + step;
    struct rz_range run = {at, at};
    while (is_tagged(run.end, tag))
      run.end += RZ_TAG_GRANULE;
    while (run.end != at && is_tagged(run.begin - RZ_TAG_GRANULE, tag))
      run.begin -= RZ_TAG_GRANULE;
    if (run.end != at)
      return run;
  }
  return (struct rz_range){0, 0};
}

static struct cause variable_near(uintptr_t address, rz_tag tag) {
  struct rz_range run = run_near(address, tag);
  if (run.end && rz_module_at(run.begin).path)
    return (struct cause){"global-buffer-overflow", .variable = run, .is_global = true};
  struct rz_local_label label;
  if (!run.end || rz_read_memory(&label, run.end, sizeof label) != sizeof label)
    return (struct cause){0};
  if (rz_align_up(label.size, RZ_TAG_GRANULE) != run.end - run.begin || !rz_is_local(label.local))
    return (struct cause){"stack-buffer-overflow", .variable = run};
  return (struct cause){"stack-buffer-overflow", .variable = {run.begin, run.begin + label.size},
                        .local = label.local};
}

static struct cause cause_of(uintptr_t address, rz_tag tag) {
  struct cause cause = tag ? ended_local_at(address, tag) : (struct cause){0};
  if (cause.kind || !tag)
    return cause;
  return rz_in_heap(address) ? cause_in_heap(address, tag) : variable_near(address, tag);
}

static void record_tags(uintptr_t address, rz_tag pointer_tag) {
  rz_record_open("tags", '{');
  rz_record_number("pointer", pointer_tag);
  rz_record_number("memory", rz_tag_at(address));
  rz_record_open("nearby", '[');
  for (long i = -SHOWN_ON_EACH_SIDE; i <= SHOWN_ON_EACH_SIDE; i++) {
    uintptr_t at = address + i * RZ_TAG_GRANULE;
    rz_record_number(NULL, rz_can_read_tag(at) ? rz_tag_at(at) : 0);
  }
  rz_record_close(']');
  rz_record_close('}');
}

RZ_COLD bool rz_mismatch_record(struct rz_mismatch mismatch, struct rz_trace stack) {
  uintptr_t address = rz_untagged(mismatch.pointer);
  uintptr_t first_invalid = address + mismatch.valid_bytes;
  rz_tag tag = rz_tag_of(mismatch.pointer);
  struct cause cause = cause_of(first_invalid, tag);
  if (!rz_finding_begin_at(cause.kind ?: "tag-mismatch", stack, 0))
    return false;
  rz_record_text("access", mismatch.is_write ? "write" : "read");
  rz_record_address("address", address);
  rz_record_address("first_invalid", first_invalid);
  if (mismatch.size)
    rz_record_number("size", mismatch.size);
  if (mismatch.via)
    rz_record_text("via", mismatch.via);
  record_tags(first_invalid, tag);
  if (cause.block.state) {
    rz_block_record(cause.block);
  } else if (cause.is_global) {
    rz_record_place_in_module("global", cause.variable.begin);
  } else if (cause.variable.end) {
    rz_local_record(cause.local, cause.variable.begin, cause.variable.end - cause.variable.begin);
  }
  return true;
}
