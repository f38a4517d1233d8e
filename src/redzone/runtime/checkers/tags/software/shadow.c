// Sets the tags in the shadow, and compares those of a range with a pointer's.
#include "base/real.h"
#include "checkers/tags/mismatch.h"
#include "findings/finding.h"

#include <sys/mman.h>

typedef uint64_t word_of_cells __attribute__((aligned(1), may_alias));
enum { CELLS_IN_WORD = sizeof(word_of_cells) / sizeof(rz_tag_cell) };

RZ_INLINE uint64_t word_of(rz_tag tag) { return tag * (UINT64_MAX / (rz_tag_cell)-1); }

void tags_software_on_prepare(void) {
  // With a page to spare, as cells are read a word at a time.
  rz_reserve((struct rz_range){RZ_TAG_CELLS_BASE, (uintptr_t)(rz_tag_cell_at(-1) + 1) + RZ_PAGE},
             PROT_READ | PROT_WRITE);
  rz_tags_enable();
}

static RZ_NOINLINE void fill_many_cells(rz_tag_cell *cells, size_t count, rz_tag tag) {
  if (!tag) {
    rz_zero((uintptr_t)cells, count * sizeof *cells);
    return;
  }
  for (size_t i = 0; i < count; i++)
    cells[i] = tag;
}

RZ_ALWAYS_INLINE void rz_tags_set(uintptr_t address, size_t size, rz_tag tag) {
  rz_tag_cell *cells = rz_tag_cell_at(address);
  size_t count = size / RZ_TAG_GRANULE;
  if (count > 2UL * CELLS_IN_WORD) {
    fill_many_cells(cells, count, tag);
  } else if (count >= CELLS_IN_WORD) {
    *(word_of_cells *)cells = *(word_of_cells *)(cells + count - CELLS_IN_WORD) = word_of(tag);
  } else {
#pragma clang loop unroll(disable) vectorize(disable)
    for (size_t i = 0; i < count; i++)
      cells[i] = tag;
  }
  if (size % RZ_TAG_GRANULE)
    cells[count] = size % RZ_TAG_GRANULE * RZ_TAGS + tag;
}

RZ_ALWAYS_INLINE size_t tags_software_answer_valid_prefix(uintptr_t begin, size_t limit) {
  rz_tag tag = rz_tag_of(begin);
  if (!tag)
    return limit;
  const rz_tag_cell *first = rz_tag_cell_at(begin);
  size_t skipped = begin % RZ_TAG_GRANULE;
  size_t count = 0;
  uint64_t differences = 0;
#pragma nounroll
  while (!differences && count * RZ_TAG_GRANULE <= rz_min(limit, SIZE_MAX / 2) + skipped) {
    differences = *(const word_of_cells *)(first + count) ^ word_of(tag);
    count += differences ? __builtin_ctzl(differences) / (8 * sizeof *first) : CELLS_IN_WORD;
  }
  size_t valid = count * RZ_TAG_GRANULE;
  if (differences && first[count] % RZ_TAGS == tag)
    valid += first[count] / RZ_TAGS;
  return rz_min(limit, rz_max(valid, skipped) - skipped);
}

static RZ_COLD void report_mismatch(struct rz_mismatch mismatch) {
  uintptr_t pcs[RZ_TRACE_LIMIT];
  if (rz_mismatch_record(mismatch, rz_trace_unwind(pcs)))
    rz_finding_end();
}

void tags_software_on_access(const char *via, uintptr_t begin, size_t size, bool is_write) {
  size_t valid = tags_software_answer_valid_prefix(begin, size);
  if (RZ_UNLIKELY(valid < size))
    report_mismatch((struct rz_mismatch){begin, size, valid, is_write, via});
}

RZ_ALWAYS_INLINE bool tags_software_answer_can_skip_access(uintptr_t begin, size_t size) {
  rz_tag tag = rz_tag_of(begin);
  // So short a range cannot reach from one object to another with its tag.
  return !tag || (size - 1 < 2UL * RZ_TAG_GRANULE && *rz_tag_cell_at(begin) == tag &&
                  *rz_tag_cell_at(begin + size - 1) == tag);
}

void tags_software_on_sync_used(const char *via, uintptr_t object, size_t size, bool is_taking) {
  tags_software_on_access(via, object, size, true);
}
