#include "checkers/race/sheets.h"

enum { FIRST_SLOT_BITS = 5, SLOTS_PER_SHEET = 4 };

struct rz_sheet_table **rz_sheet_tables;

void rz_sheets_init(void) {
  rz_sheet_tables = rz_private_memory(RZ_COMPONENT_LIMIT * sizeof(struct rz_sheet_table *));
}

RZ_INLINE size_t line_in_page(uintptr_t address) { return address % RZ_PAGE / RZ_LINE; }
RZ_INLINE size_t granule_in_page(uintptr_t address) { return address % RZ_PAGE / RZ_GRANULE; }
RZ_INLINE size_t granule_in_line(uintptr_t address) { return address % RZ_LINE / RZ_GRANULE; }

RZ_INLINE size_t slot_count(const struct rz_sheet_table *table) {
  return table ? (size_t)1 << (64 - table->shift) : 0;
}

// The slot that has the name, or else the one that should.
RZ_INLINE struct rz_sheet_slot *slot_for(struct rz_sheet_table *table, uintptr_t name) {
  size_t index = rz_sheet_home(table, name);
  while (table->slots[index].name && table->slots[index].name != name)
    index = (index + 1) % slot_count(table);
  return &table->slots[index];
}

// The old one is not reused, since a signal's handler may have interrupted a look at it.
static RZ_PRESERVE_ALL struct rz_sheet_table *larger_table(const struct rz_sheet_table *old) {
  unsigned bits = old ? 64 - old->shift + 1 : FIRST_SLOT_BITS;
  struct rz_sheet_table *table = rz_pool_extend(sizeof *table + (sizeof *table->slots << bits));
  table->shift = 64 - bits;
  table->room = (slot_count(table) - slot_count(old)) / SLOTS_PER_SHEET;
  for (size_t i = 0; i < slot_count(old); i++)
    if (old->slots[i].name)
      *slot_for(table, old->slots[i].name) = old->slots[i];
  return table;
}

RZ_INLINE struct rz_sheet_slot *own_slot(const rz_thread_state *self, struct rz_page *page,
                                         uintptr_t granule, enum rz_kind kind) {
  struct rz_sheet_table **table = &rz_sheet_tables[self->timeline.component];
  if (!*table || !(*table)->room)
    *table = larger_table(*table);
  struct rz_sheet_slot *slot = slot_for(*table, rz_sheet_name(granule, kind));
  if (!slot->name) {
    struct rz_sheet *sheet = rz_pool_extend(sizeof *sheet);
    sheet->kind = kind;
    while (!atomic_compare_exchange_weak(&page->sheets, &sheet->next, sheet)) {
    }
    *slot = (struct rz_sheet_slot){rz_sheet_name(granule, kind), .sheet = sheet};
    (*table)->room--;
  }
  return slot;
}

// False if the line's cell is needed for others. Other threads may be freeing the other granules.
RZ_INLINE bool add_to_line(struct rz_sheet *sheet, uintptr_t granule, rz_cell cell) {
  struct rz_sheet_line *line = &sheet->lines[line_in_page(granule)];
  _Atomic uint8_t *bytes = &line->bytes[granule_in_line(granule)];
  rz_cell origin = rz_cell_load(&line->origin);
  if (rz_same_epoch(origin, cell) && !rz_cell_bytes(cell & ~(rz_cell)RZ_LOAD(*bytes)))
    return true;
  if (!rz_same_origin(origin, cell)) {
    if (RZ_LOAD(line->all_bytes) & ~((uint64_t)rz_cell_bytes(cell) << granule % RZ_LINE))
      return false;
    RZ_STORE(line->origin, cell ^ rz_cell_bytes(cell));
  }
  RZ_STORE(*bytes, RZ_LOAD(*bytes) | rz_cell_bytes(cell));
  return true;
}

RZ_PRESERVE_ALL void rz_sheet_add(rz_thread_state *self, uintptr_t granule, enum rz_kind kind,
                                  rz_cell cell) {
  struct rz_chunk *chunk = rz_chunk_at(granule);
  struct rz_page *page = rz_page_in(chunk, granule);
  uint64_t line_bit = (uint64_t)1 << line_in_page(granule);
  if (!(RZ_LOAD(page->lines_in_sheets) & line_bit))
    page->lines_in_sheets |= line_bit;
  rz_page_add(page, RZ_HAS_MARKS);
  struct rz_sheet_slot *slot = own_slot(self, page, granule, kind);
  if (!slot->entries && !add_to_line(slot->sheet, granule, cell)) {
    slot->entries = rz_pool_extend(RZ_PAGE / RZ_GRANULE * sizeof(rz_cell));
    RZ_STORE(slot->sheet->entries, slot->entries);
  }
  _Atomic rz_cell *entry = slot->entries ? slot->entries + granule_in_page(granule) : NULL;
  if (entry && !rz_entry_add_quickly(entry, rz_cell_load(entry), cell, true)) {
    slot->has_rows = true;
    rz_entry_add(self, entry, cell, true);
  }
  _Atomic uint16_t *marks = rz_marks_in(chunk, granule);
  if (kind == RZ_PLAIN_READ && rz_cell_bytes(cell) & ~RZ_LOAD(*marks))
    *marks |= rz_cell_bytes(cell) * RZ_SHARED_MARK;
}

// The bytes belong to the origin only if that is the same before and after.
void rz_sheet_read(const struct rz_sheet *sheet, uintptr_t granule, rz_cell entries[2]) {
  const struct rz_sheet_line *line = &sheet->lines[line_in_page(granule)];
  rz_cell origin;
  do {
    origin = RZ_LOAD(line->origin);
    entries[0] = origin | RZ_LOAD(line->bytes[granule_in_line(granule)]);
  } while (origin != RZ_LOAD(line->origin));
  const _Atomic rz_cell *all = RZ_LOAD(sheet->entries);
  entries[1] = all ? RZ_LOAD(all[granule_in_page(granule)]) : 0;
}

// `part` is whole granules of one line.
static void reset_line(struct rz_sheet *sheet, struct rz_range part, struct rz_row_cache *cache) {
  struct rz_sheet_line *line = &sheet->lines[line_in_page(part.begin)];
  size_t first = granule_in_line(part.begin);
  size_t count = (part.end - part.begin) / RZ_GRANULE;
  for (size_t i = first; i < first + count && RZ_LOAD(line->all_bytes); i++)
    RZ_STORE(line->bytes[i], 0);
  _Atomic rz_cell *entries = RZ_LOAD(sheet->entries);
  if (entries)
    rz_entries_reset(entries + granule_in_page(part.begin), count, 0, cache);
}

void rz_sheets_reset(struct rz_page *page, struct rz_range part, struct rz_row_cache *cache) {
  for (uintptr_t at = part.begin, end; at < part.end && RZ_LOAD(page->lines_in_sheets); at = end) {
    uint64_t line_bit = (uint64_t)1 << line_in_page(at);
    end = rz_min(part.end, rz_align_down(at, RZ_LINE) + RZ_LINE);
    if (!(RZ_LOAD(page->lines_in_sheets) & line_bit))
      continue;
    for (struct rz_sheet *sheet = RZ_LOAD(page->sheets); sheet; sheet = sheet->next)
      reset_line(sheet, (struct rz_range){at, end}, cache);
    if (cache && end - at == RZ_LINE) // without a cache, other threads may be adding to it
      page->lines_in_sheets &= ~line_bit;
  }
}
