// The findings for calls that the heap cannot serve. Each returns if the program is to go on.
#pragma once

#include "heap/allocate.h"

// These two are findings only if allocator_may_return_null is off.
void rz_refuse_size(struct rz_request request);
// False, with no finding, if that option is unset: the caller then does as glibc would.
bool rz_refuse_alignment(struct rz_request request);

void rz_report_bad_free(const char *kind, uintptr_t address, struct rz_request request);

// `via` was asked for the size of what is no live block.
void rz_report_bad_size_query(const char *via, uintptr_t address);
