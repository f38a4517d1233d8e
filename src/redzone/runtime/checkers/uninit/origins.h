// Where an unset value comes from.
//
// Each variable and each allocation stack has a pattern of its own, which differs from process to
// process. So unset bytes name their origin wherever they are copied, at no cost to the copy.
//
// A pattern has four bytes. Each comes from its own 24 of the values from 0x90 to 0xef, which
// programs seldom write. So no fill with one value looks like it, and as a pointer it is invalid.
#pragma once

#include "checkers/uninit/shadow.h"
#include "findings/locals.h"
#include "process/trace.h"

enum { RZ_PATTERN_LOWEST = 0x90, RZ_PATTERN_CHOICES = 24 };

// A module has a table of these. Checked code fills a local from them.
struct rz_local_origin {
  uint64_t pattern, shadow;
  uint64_t start; // the flags of its first granule
  const struct rz_local *local;
};
_Static_assert(sizeof(struct rz_local_origin) == RZ_UNINIT_ORIGIN_SIZE &&
                   offsetof(struct rz_local_origin, shadow) == RZ_UNINIT_ORIGIN_SHADOW &&
                   offsetof(struct rz_local_origin, start) == RZ_UNINIT_ORIGIN_START,
               "checked code reads them");

// What is known of an unset value, which is turned into names only for a report.
struct rz_origin {
  uint32_t pattern;  // as much of it as was seen. The other bytes are 0
  uint32_t position; // one more than its offset in a local that is not in memory, or else 0
  uintptr_t address; // where it was loaded from, or 0
  uintptr_t pc;      // and by which code
  bool is_pointer;   // and so was loaded unseen: see pointers.h
};

RZ_INLINE bool rz_is_pattern_byte(uint8_t byte) {
  return (uint8_t)(byte - RZ_PATTERN_LOWEST) < 4 * RZ_PATTERN_CHOICES;
}

void rz_origins_init(void);

uint32_t rz_pattern_of_heap(rz_trace_id allocated);

// Of the unset byte at `address`.
RZ_PRESERVE_ALL void rz_origin_at(uintptr_t address, struct rz_origin *origin);

// The bytes at `begin` hold the result of a computation, and so no longer their origin's pattern.
RZ_PRESERVE_ALL void rz_origin_note_stored(uintptr_t begin, size_t size,
                                           const struct rz_origin *origin);

// Add it to the current record, as its "region" and "offset".
void rz_origin_record(struct rz_origin origin);
