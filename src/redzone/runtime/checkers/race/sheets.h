// The accesses that several threads make with no order between them: reads, and atomics.
//
// A sheet has those of one component, of one kind, to one page. So adding to it costs the same
// however many threads there are, and touches nothing that another writes. Only an access that
// conflicts with them looks at all the sheets of a page.
//
// A line's accesses often share an epoch and a site, and then take one cell and a mask of bytes.
// At the first that does not, the sheet gets an entry for each granule.
#pragma once

#include "checkers/race/history.h"

struct rz_sheet {
  struct rz_sheet *next;
  enum rz_kind kind;
  _Atomic(_Atomic rz_cell *) entries; // or null
  struct rz_sheet_line {
    _Atomic rz_cell origin; // a cell without bytes
    union {
      _Atomic uint8_t bytes[RZ_LINE / RZ_GRANULE];
      _Atomic uint64_t all_bytes;
    };
  } lines[RZ_PAGE / RZ_LINE];
};

// A component's sheets, by their page and kind. Only its thread uses this.
struct rz_sheet_table {
  unsigned shift;
  size_t room;
  struct rz_sheet_slot {
    uintptr_t name;
    _Atomic rz_cell *entries;
    struct rz_sheet *sheet;
    bool has_rows;
  } slots[];
};
extern struct rz_sheet_table **rz_sheet_tables;

void rz_sheets_init(void);

// Add the cell to the thread's own sheet, and mark its bytes if they were read.
RZ_PRESERVE_ALL void rz_sheet_add(rz_thread_state *self, uintptr_t granule, enum rz_kind kind,
                                  rz_cell cell);

// What the sheet has of a granule: a cell, and an entry.
void rz_sheet_read(const struct rz_sheet *sheet, uintptr_t granule, rz_cell entries[2]);

// `part` is whole granules of the page. `cache` is as for rz_entries_reset.
void rz_sheets_reset(struct rz_page *page, struct rz_range part, struct rz_row_cache *cache);

RZ_INLINE uintptr_t rz_sheet_name(uintptr_t address, enum rz_kind kind) {
  return address / RZ_PAGE * RZ_KINDS + kind + 1;
}

RZ_INLINE size_t rz_sheet_home(const struct rz_sheet_table *table, uintptr_t name) {
  return rz_hash(0, name) >> table->shift;
}

// Add a read of bytes that are marked already, if that takes one store.
RZ_INLINE bool rz_sheet_add_quickly(const rz_thread_state *self, uintptr_t granule, rz_cell cell) {
  const struct rz_sheet_table *table = rz_sheet_tables[self->timeline.component];
  if (!table)
    return false;
  uintptr_t name = rz_sheet_name(granule, RZ_PLAIN_READ);
  const struct rz_sheet_slot *slot = &table->slots[rz_sheet_home(table, name)];
  if (slot->name != name || !slot->entries)
    return false;
  _Atomic rz_cell *entry = slot->entries + granule % RZ_PAGE / RZ_GRANULE;
  // It is seldom in a cache, and only a load would have to wait for it.
  bool replaces_all = rz_cell_bytes(cell) == RZ_CELL_BYTES && !slot->has_rows;
  return rz_entry_add_quickly(entry, replaces_all ? 0 : rz_cell_load(entry), cell, true);
}
