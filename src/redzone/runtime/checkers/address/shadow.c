#include "checkers/address/shadow.h"

#include "base/real.h"
#include "base/system.h"

#include <errno.h>
#include <sys/mman.h>

uint8_t rz_shadow_ramps[RZ_GRANULE][RZ_RAMP_SIZE];

static uint8_t shadow_for(size_t valid) { return valid < RZ_REACH ? RZ_REACH - valid : 0; }

void rz_shadow_init(void) {
  struct rz_range all = rz_shadow_range();
  struct rz_range gap = {(uintptr_t)rz_shadow(all.begin), (uintptr_t)rz_shadow(all.end)};
  rz_reserve((struct rz_range){all.begin, gap.begin}, PROT_READ | PROT_WRITE);
  rz_reserve(gap, PROT_NONE);
  rz_reserve((struct rz_range){gap.end, all.end}, PROT_READ | PROT_WRITE);
  for (size_t tail = 0; tail < RZ_GRANULE; tail++)
    for (size_t i = 0; i < RZ_RAMP_SIZE; i++)
      rz_shadow_ramps[tail][i] =
          i <= RZ_RAMP_END ? shadow_for((RZ_RAMP_END - i) * RZ_GRANULE + tail) : RZ_POISON_HEAP;
}
_Static_assert(RZ_POISON_HEAP == RZ_REACH, "a ramp that runs down to nothing ends in a red zone");

static size_t granules_in(size_t size) { return (size + RZ_GRANULE - 1) / RZ_GRANULE; }

void rz_shadow_poison(uintptr_t begin, size_t size, enum rz_poison why) {
  rz_memset(rz_shadow(begin), why, granules_in(size));
}

void rz_shadow_clear(uintptr_t begin, size_t size) {
  rz_zero((uintptr_t)rz_shadow(begin), granules_in(size));
}

void rz_shadow_mark_end(uintptr_t begin, size_t size) {
  size_t count = rz_min(granules_in(size), RZ_REACH / RZ_GRANULE + 1);
  size_t first = granules_in(size) - count;
  const uint8_t *ramp = &rz_shadow_ramps[size % RZ_GRANULE][RZ_RAMP_END];
  rz_memcpy(rz_shadow(begin) + first, ramp - (size / RZ_GRANULE - first), count);
}

void rz_shadow_open(uintptr_t begin, size_t size) {
  if (size >= RZ_REACH)
    rz_memset(rz_shadow(begin), 0, size / RZ_GRANULE);
  rz_shadow_mark_end(begin, size);
}

bool rz_is_mapped(uintptr_t address) {
  unsigned char resident;
  return rz_has_shadow(address) &&
         RZ_SYSCALL(mincore, rz_align_down(address, RZ_PAGE), RZ_PAGE, &resident) != -ENOMEM;
}
