#include "checkers/race/sheets.h"

#include "base/index.h"

_Static_assert(1 << RZ_GREATEST_ORDER == RZ_GRANULES_IN_LINE, "a row has an entry for each");

// The index gives a sheet's distance from `sheet_base`, in lines. One that it loses is made again.
static rz_index sheets_by_name;
static char *sheet_base;

void rz_sheets_init(void) {
  rz_index_init(&sheets_by_name);
  sheet_base = rz_pool_extend(1);
}

RZ_INLINE size_t line_in_page(uintptr_t address) { return address % RZ_PAGE / RZ_LINE; }
RZ_INLINE size_t granule_in_line(uintptr_t address) { return address % RZ_LINE / RZ_GRANULE; }

RZ_INLINE uint64_t sheet_name(const rz_thread_state *self, uintptr_t address, enum rz_kind kind) {
  return (uint64_t)self->timeline.component << 48 | rz_align_down(address, RZ_PAGE) | kind;
}

RZ_INLINE uint64_t hash_of_name(uint64_t name) {
  return rz_hash_finish(rz_hash(0, name ^ name >> 41));
}

RZ_INLINE struct rz_sheet *sheet_if_named(uint32_t number, uint64_t name) {
  struct rz_sheet *sheet = (struct rz_sheet *)(sheet_base + (size_t)number * RZ_LINE);
  return number && sheet->name == name ? sheet : NULL;
}

static struct rz_sheet *own_sheet(struct rz_page *page, uint64_t name) {
  struct rz_sheet *sheet = sheet_if_named(rz_index_find(&sheets_by_name, hash_of_name(name)), name);
  if (sheet)
    return sheet;
  for (sheet = RZ_LOAD(page->sheets); sheet && sheet->name != name;)
    sheet = sheet->next;
  if (!sheet) {
    sheet = rz_pool_extend(sizeof *sheet);
    sheet->name = name;
    while (!atomic_compare_exchange_weak(&page->sheets, &sheet->next, sheet)) {
    }
  }
  rz_index_add(&sheets_by_name, hash_of_name(name), ((char *)sheet - sheet_base) / RZ_LINE);
  return sheet;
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
  struct rz_sheet *sheet = own_sheet(page, sheet_name(self, granule, kind));
  if (!add_to_line(sheet, granule, cell)) {
    _Atomic rz_row *row = &sheet->rows[line_in_page(granule)];
    if (!*row)
      RZ_STORE(*row, rz_row_take(&self->rows, RZ_GREATEST_ORDER, 0));
    if (*row)
      rz_entry_add(self, rz_row_cells(*row) + granule_in_line(granule), cell, true);
  }
  _Atomic uint16_t *marks = rz_marks_in(chunk, granule);
  if (kind == RZ_PLAIN_READ && rz_cell_bytes(cell) & ~RZ_LOAD(*marks))
    *marks |= rz_cell_bytes(cell) * RZ_SHARED_MARK;
}

RZ_ALWAYS_INLINE bool rz_sheet_add_quickly(rz_thread_state *self, uintptr_t granule, rz_cell cell) {
  uint64_t name = sheet_name(self, granule, RZ_PLAIN_READ);
  struct rz_sheet *sheet = sheet_if_named(rz_index_peek(&sheets_by_name, hash_of_name(name)), name);
  if (!sheet)
    return false;
  rz_row row = RZ_LOAD(sheet->rows[line_in_page(granule)]);
  if (!row)
    return add_to_line(sheet, granule, cell);
  _Atomic rz_cell *at = rz_row_cells(row) + granule_in_line(granule);
  return rz_entry_add_quickly(at, rz_cell_load(at), cell, true);
}

// The bytes belong to the origin only if that is the same before and after.
void rz_sheet_read(const struct rz_sheet *sheet, uintptr_t granule, rz_cell entries[2]) {
  const struct rz_sheet_line *line = &sheet->lines[line_in_page(granule)];
  rz_cell origin;
  do {
    origin = RZ_LOAD(line->origin);
    entries[0] = origin | RZ_LOAD(line->bytes[granule_in_line(granule)]);
  } while (origin != RZ_LOAD(line->origin));
  rz_row row = RZ_LOAD(sheet->rows[line_in_page(granule)]);
  entries[1] = row ? RZ_LOAD(rz_row_cells(row)[granule_in_line(granule)]) : 0;
}

// `part` is whole granules of one line.
static void reset_line(struct rz_sheet *sheet, struct rz_range part, struct rz_row_cache *cache) {
  struct rz_sheet_line *line = &sheet->lines[line_in_page(part.begin)];
  size_t first = granule_in_line(part.begin);
  size_t count = (part.end - part.begin) / RZ_GRANULE;
  for (size_t i = first; i < first + count && RZ_LOAD(line->all_bytes); i++)
    RZ_STORE(line->bytes[i], 0);
  rz_row row = RZ_LOAD(sheet->rows[line_in_page(part.begin)]);
  if (row)
    rz_entries_reset(rz_row_cells(row) + first, count, 0, cache);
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
