#include "checkers/race/granule.h"

// `race` has all but the other access, which is in `entry` if there is one.
RZ_INLINE void check_entry(rz_thread_state *self, struct rz_race *race, rz_cell entry,
                           enum rz_kind kind) {
  if (rz_happened_before(self, entry, race->own))
    return;
#pragma nounroll
  for (size_t i = 0; i < rz_entry_length(entry); i++) {
    rz_cell other = rz_entry_cell(entry, i);
    if (rz_cell_bytes(other & race->own) && !rz_happened_before(self, other, race->own)) {
      race->other = other;
      race->other_kind = kind;
      rz_race_found(self, race);
    }
  }
}

// `kinds` has a bit for each that is to be looked at.
static RZ_PRESERVE_ALL void check_marked(rz_thread_state *self, struct rz_race *race,
                                         struct rz_chunk *chunk, unsigned kinds) {
  for (enum rz_kind kind = RZ_ATOMIC_READ; kind < RZ_KINDS; kind++)
    if (kinds & 1 << kind)
      check_entry(self, race, RZ_LOAD(*rz_entry_in(chunk, race->granule, kind)), kind);
  struct rz_page *page = rz_page_in(chunk, race->granule);
  if (!(RZ_LOAD(page->lines_in_sheets) >> race->granule % RZ_PAGE / RZ_LINE & 1))
    return;
  for (const struct rz_sheet *sheet = RZ_LOAD(page->sheets); sheet; sheet = sheet->next) {
    if (!(kinds & 1 << sheet->kind))
      continue;
    rz_cell entries[2];
    rz_sheet_read(sheet, race->granule, entries);
    for (size_t i = 0; i < RZ_COUNT(entries); i++)
      check_entry(self, race, entries[i], sheet->kind);
  }
}

RZ_INLINE void check_granule(rz_thread_state *self, const struct rz_access *access,
                             struct rz_chunk *chunk, uintptr_t granule, rz_cell cell) {
  bool is_write = rz_is_write(access->kind);
  struct rz_race race = {cell, .own_kind = access->kind, .granule = granule, access->range};
  check_entry(self, &race, rz_cell_load(&rz_page_in(chunk, granule)->whole), RZ_PLAIN_WRITE);
  check_entry(self, &race, RZ_LOAD(*rz_entry_in(chunk, granule, RZ_PLAIN_WRITE)), RZ_PLAIN_WRITE);
  if (is_write)
    check_entry(self, &race, RZ_LOAD(*rz_entry_in(chunk, granule, RZ_PLAIN_READ)), RZ_PLAIN_READ);

  unsigned marks = RZ_LOAD(*rz_marks_in(chunk, granule));
  unsigned kinds = 0;
  if (is_write && marks & rz_cell_bytes(cell) * RZ_SHARED_MARK)
    kinds |= 1 << RZ_PLAIN_READ;
  if (!rz_is_atomic(access->kind) && marks & rz_cell_bytes(cell) * RZ_ATOMIC_MARK)
    kinds |= 1 << RZ_ATOMIC_WRITE | is_write << RZ_ATOMIC_READ;
  if (kinds)
    check_marked(self, &race, chunk, kinds);
}

RZ_PRESERVE_ALL void rz_granule_check(rz_thread_state *self, const struct rz_access *access,
                                      uintptr_t granule, rz_cell cell) {
  check_granule(self, access, rz_chunk_for(granule), granule, cell);
}

RZ_PRESERVE_ALL void rz_granule_record(rz_thread_state *self, const struct rz_access *access,
                                       uintptr_t granule, rz_cell cell) {
  struct rz_chunk *chunk = rz_chunk_for(granule);
  struct rz_page *page = rz_page_in(chunk, granule);
  enum rz_kind kind = access->kind;
  unsigned bytes = rz_cell_bytes(cell);
  rz_cell last_write =
      RZ_LOAD(*rz_entry_in(chunk, granule, RZ_PLAIN_WRITE)) ?: rz_cell_load(&page->whole);
  _Atomic rz_cell *entry = rz_entry_in(chunk, granule, kind);
  rz_cell old = RZ_LOAD(*entry);
  rz_cell stamp = cell & RZ_CELL_EPOCH;
  if (rz_entry_covers(last_write, stamp, bytes) || rz_entry_covers(old, stamp, bytes))
    return;
  check_granule(self, access, chunk, granule, cell);
  if (last_write == RZ_CELL_FREED && rz_is_freed(granule))
    return;

  _Atomic uint16_t *marks = rz_marks_in(chunk, granule);
  if (kind == RZ_PLAIN_WRITE && RZ_LOAD(*marks) & bytes * (RZ_SHARED_MARK | RZ_ATOMIC_MARK)) {
    *marks &= ~(bytes * (RZ_SHARED_MARK | RZ_ATOMIC_MARK));
  } else if (rz_is_atomic(kind) && bytes * RZ_ATOMIC_MARK & ~RZ_LOAD(*marks)) {
    rz_page_add(page, RZ_HAS_MARKS);
    *marks |= bytes * RZ_ATOMIC_MARK;
  }
  // Once bytes are shared, their readers leave the entry alone, which keeps it in all their caches.
  if (kind != RZ_PLAIN_READ || !(RZ_LOAD(*marks) & bytes * RZ_SHARED_MARK)) {
    rz_page_add(page, 1 << kind);
    if ((rz_is_own(self, old, cell) && rz_entry_add_quickly(entry, old, cell, true)) ||
        rz_entry_add(self, entry, cell, kind == RZ_PLAIN_WRITE))
      return;
  }
  rz_sheet_add(self, granule, kind, cell);
}
