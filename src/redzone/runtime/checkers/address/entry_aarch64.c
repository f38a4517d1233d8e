// Where failed inline checks enter the runtime.
//
// A failed check comes with its address and an extra argument. After the call stand a branch, and
// the distance from there to the site.
#include "base/entry_aarch64.h"
#include "checkers/address/check.h"

__attribute__((used)) static void recheck(uintptr_t address, uintptr_t extra,
                                          const int32_t *after) {
  const struct rz_site *site = (const struct rz_site *)((const char *)&after[1] + after[1]);
  if (!rz_site_holds(site, address, extra))
    rz_site_report(site, address, extra);
}

RZ_CHECK_ENTRY(__redzone_recheck, recheck)
