// The accesses that several threads make with no order between them: reads, and atomics.
//
// A sheet has those of one component, of one kind, to one page. So adding to it costs the same
// however many threads there are, and touches nothing that another writes. Only an access that
// conflicts with them looks at all the sheets of a page.
//
// A line's accesses mostly share an epoch and a site, and then take one cell and a mask of bytes.
// The others are in a row, which has an entry for each granule.
#pragma once

#include "checkers/race/history.h"

enum { RZ_LINES_IN_PAGE = RZ_PAGE / RZ_LINE, RZ_GRANULES_IN_LINE = RZ_LINE / RZ_GRANULE };

struct rz_sheet {
  uint64_t name; // its page, component and kind
  struct rz_sheet *next;
  struct rz_sheet_line {
    _Atomic rz_cell origin; // a cell without bytes
    union {
      _Atomic uint8_t bytes[RZ_GRANULES_IN_LINE];
      _Atomic uint64_t all_bytes;
    };
  } lines[RZ_LINES_IN_PAGE];
  _Atomic rz_row rows[RZ_LINES_IN_PAGE];
};

void rz_sheets_init(void);

// Add the cell to the thread's own sheet, and mark its bytes if they were read.
RZ_PRESERVE_ALL void rz_sheet_add(rz_thread_state *self, uintptr_t granule, enum rz_kind kind,
                                  rz_cell cell);

// The same for a read whose bytes are marked, unless that needs memory.
bool rz_sheet_add_quickly(rz_thread_state *self, uintptr_t granule, rz_cell cell);

// `part` is whole granules of the page. `cache` is as for rz_entries_reset.
void rz_sheets_reset(struct rz_page *page, struct rz_range part, struct rz_row_cache *cache);

RZ_INLINE enum rz_kind rz_sheet_kind(const struct rz_sheet *sheet) {
  return sheet->name % RZ_KINDS;
}

// What the sheet has of a granule: a cell, and an entry.
void rz_sheet_read(const struct rz_sheet *sheet, uintptr_t granule, rz_cell entries[2]);
