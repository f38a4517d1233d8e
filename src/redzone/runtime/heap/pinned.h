// Takes back the memory of spans whose addresses cannot be reused.
//
// A span is pinned when all its blocks are freed and pointers to them remain. Its addresses cannot
// be reused, but its memory can, in two steps:
//
//   decommitted   its pages have gone, and its headers lie elsewhere
//   sealed        its shadow has gone too, so its pages are made to fault instead
//
// A program may handle faults itself, so a span is sealed only once ASan would have reused it.
// The callers hold rz_scan_lock.
#pragma once

#include "heap/spans.h"

// As much freed memory as ASan holds back.
#define RZ_ASANS_QUARANTINE (256 * RZ_MIB)

// A sweep calls the second for its pinned spans, in address order. The third returns how many
// bytes have newly been pinned, if they are many.
void rz_pinned_begin_sweep(void);
void rz_pinned_outlast_sweep(struct rz_span *span);
size_t rz_pinned_end_sweep(void);

// After such a sweep, what the program frees next is taken to be pinned too. Returns how many bytes
// that has decommitted. Takes rz_scan_lock itself.
size_t rz_pinned_decommit_early(void);

// For a span that is to go out of use. False if it cannot yet.
bool rz_pinned_release(struct rz_span *span);

// Returns false if the address is in no sealed span. Takes rz_scan_lock itself.
bool rz_pinned_unseal(uintptr_t address);

extern bool rz_any_span_sealed;

RZ_INLINE bool rz_is_sealed(uintptr_t address) {
  return RZ_UNLIKELY(rz_any_span_sealed) && rz_units[rz_unit_of(address)].is_sealed;
}

RZ_INLINE struct rz_unit *rz_first_unit(const struct rz_span *span) {
  return &rz_units[span - rz_spans];
}
