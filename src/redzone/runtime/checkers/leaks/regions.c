// Keeps the list of root regions.
#include "checkers/leaks/regions.h"

#include "findings/finding.h"
#include "heap/scan.h"

enum { MOST_ROOT_REGIONS = 1 << 24 };

struct rz_range *rz_root_regions;
size_t rz_root_region_count;
struct rz_range rz_former_root_regions[RZ_FORMER_ROOT_REGIONS];
static size_t unregistrations;

RZ_EXPORT void __lsan_register_root_region(uintptr_t begin, size_t size) {
  rz_lock(&rz_scan_lock);
  if (!rz_root_regions)
    rz_root_regions = rz_private_memory(MOST_ROOT_REGIONS * sizeof *rz_root_regions);
  if (rz_root_region_count == MOST_ROOT_REGIONS)
    RZ_FAIL("the program has registered more than 16,777,216 root regions.");
  rz_root_regions[rz_root_region_count++] = (struct rz_range){begin, begin + size};
  rz_unlock(&rz_scan_lock);
}

static bool remove_root_region(struct rz_range region) {
  for (size_t i = rz_root_region_count; i--;)
    if (rz_root_regions[i].begin == region.begin && rz_root_regions[i].end == region.end) {
      rz_root_regions[i] = rz_root_regions[--rz_root_region_count];
      rz_former_root_regions[unregistrations++ % RZ_FORMER_ROOT_REGIONS] = region;
      return true;
    }
  return false;
}

RZ_EXPORT void __lsan_unregister_root_region(uintptr_t begin, size_t size) {
  rz_lock(&rz_scan_lock);
  bool was_registered = remove_root_region((struct rz_range){begin, begin + size});
  rz_unlock(&rz_scan_lock);
  if (!was_registered && rz_options.detect_leaks)
    rz_report_misuse("__lsan_unregister_root_region of a region that has not been registered");
}

// What is mapped there next is a root like any other. A signal handler may come here, so it takes
// no lock: one store makes a range empty.
void leaks_on_memory_reset(struct rz_range range) {
  for (size_t i = 0; i < rz_min(unregistrations, RZ_FORMER_ROOT_REGIONS); i++) {
    struct rz_range *former = &rz_former_root_regions[i];
    if (former->begin < range.end && range.begin < former->end)
      former->end = 0;
  }
}
