#include "heap/sparse.h"

#include "process/mappings.h"

enum {
  PROBE_COST = 4096,
  BLANK_PAGE_COST = 2048, // most are one and the same page, which stays in the cache
  LONGEST_STACK_HOLE = 64 // in pages: an array that a frame has yet to write
};

static size_t pages_in(struct rz_range range) {
  return (rz_align_up(range.end, RZ_PAGE) - rz_align_down(range.begin, RZ_PAGE)) / RZ_PAGE;
}

bool rz_is_hardly_touched(struct rz_range units) {
  enum { SAMPLES = 8 };
  for (size_t i = 0; i < SAMPLES; i++) {
    size_t offset = rz_align_down((units.end - units.begin) * i / SAMPLES, RZ_UNIT);
    uintptr_t end = units.begin + offset + RZ_UNIT;
    if (!rz_is_blank((struct rz_range){end - RZ_PAGE, end}))
      return false;
  }
  return true;
}

// Returns whether the range's page of that number holds anything.
static bool scan_page(struct rz_sparse_reader *reader, struct rz_range range, size_t number,
                      enum rz_memory_risk risk) {
  uintptr_t page = rz_align_down(range.begin, RZ_PAGE) + number * RZ_PAGE;
  struct rz_range words = {rz_align_up(rz_max(page, range.begin), sizeof(uintptr_t)),
                           rz_align_down(rz_min(page + RZ_PAGE, range.end), sizeof(uintptr_t))};
  if (risk == RZ_MAY_BE_UNMAPPED && rz_mappings_are_given_up()) {
    reader->unread += RZ_PAGE;
    return false;
  }
  if (risk != RZ_STAYS_READABLE)
    reader->scanner.cost += PROBE_COST;
  if ((risk != RZ_STAYS_READABLE && !rz_is_readable(page)) || rz_is_blank(words)) {
    reader->scanner.cost += BLANK_PAGE_COST;
    return false;
  }
  rz_scan(&reader->scanner, words);
  return true;
}

void rz_sparse_scan(struct rz_sparse_reader *reader, struct rz_range range,
                    enum rz_memory_risk risk) {
  if (range.begin >= range.end)
    return;
  size_t first = 0;
  size_t end = pages_in(range);
  bool is_affordable = reader->blank + end * RZ_PAGE <= reader->budget;
  for (int side = 0; side < 2; side++)
    // Each page that holds something pays for a blank one.
    for (size_t credit = 2; first < end && (credit || is_affordable);) {
      if (scan_page(reader, range, side ? --end : first++, risk)) {
        credit++;
        reader->in_use += RZ_PAGE;
      } else {
        credit -= credit != 0;
        reader->blank += RZ_PAGE;
      }
    }
  reader->unread += (end - first) * RZ_PAGE;
}

void rz_sparse_scan_stack(struct rz_sparse_reader *reader, struct rz_range stack,
                          uintptr_t deepest) {
  size_t end = stack.begin < stack.end ? pages_in(stack) : 0;
  for (size_t hole = 0; end && hole < LONGEST_STACK_HOLE;) {
    bool is_used = scan_page(reader, stack, --end, RZ_MAY_BE_UNMAPPED);
    hole = is_used || (deepest && stack.begin + end * RZ_PAGE > deepest) ? 0 : hole + 1;
  }
}
