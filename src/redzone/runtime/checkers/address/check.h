// What happens after an inline check fails. Most such checks are conservative or stand for several
// accesses, so exact ones come first.
#pragma once

#include "checkers/address/notes.h"

// True if every access of the site is valid after all. Preserves all registers.
__attribute__((preserve_all)) bool rz_site_holds(const struct rz_site *site, uintptr_t address,
                                                 uintptr_t extra);

// Report the first of its accesses that is not.
void rz_site_report(const struct rz_site *site, uintptr_t address, uintptr_t extra);

RZ_EXPORT void __asan_report_error(uintptr_t pc, void *bp, void *sp, uintptr_t address,
                                   int is_write, size_t size);
