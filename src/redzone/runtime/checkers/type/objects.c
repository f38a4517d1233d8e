// What checked code says of whole objects: they begin, end, or are copied.
#include "base/real.h"
#include "checkers/type/origins.h"
#include "checkers/type/types.h"
#include "events.h"
#include "heap/spans.h"

// The typed parts of a variable or, if that is an array, of one element.
struct rz_layout {
  uint32_t size, count;
  struct {
    size_t offset;
    struct rz_tag *tag;
  } fields[];
};

// The rest of a large array is like allocated memory, and costs nothing until it is used.
#define TYPED_OF_LOCAL RZ_KIB
#define TYPED_OF_GLOBAL (256 * RZ_KIB)

#define CALLER_AS(cause) rz_origin_number((uintptr_t)__builtin_return_address(0), cause)

RZ_INLINE void lay_out(struct rz_range range, const struct rz_layout *layout, rz_cell flag,
                       uint16_t origin) {
  rz_cell *cells = rz_cell_at(range.begin);
  uint16_t *origins = rz_origin_at(range.begin);
  size_t end = range.end - rz_align_down(range.begin, 2);
  for (size_t element = range.begin % 2; element < end; element += layout->size)
    for (size_t i = 0; i < layout->count; i++) {
      struct rz_tag *tag = layout->fields[i].tag;
      size_t at = element + layout->fields[i].offset;
      if (RZ_UNLIKELY(at + tag->type.size > end))
        return;
      if (RZ_UNLIKELY(rz_tag_cell(tag) == RZ_UNNUMBERED))
        rz_tag_number(tag);
      rz_cell cell = rz_tag_cell(tag) ? rz_tag_cell(tag) | flag : 0;
      rz_cells_fill(cells + at / 2, tag->type.size, RZ_EACH_CELL(cell));
      rz_cells_fill(origins + at / 2, tag->type.size, RZ_EACH_CELL(origin));
    }
}

RZ_EXPORT void __redzone_type_forget(uintptr_t begin, size_t size) {
  if (rz_has_cells(begin, size))
    rz_cells_clear(begin, size, 0);
}

// Bytes were written.
RZ_EXPORT void __redzone_type_erase(uintptr_t begin, size_t size) {
  rz_on_access(NULL, begin, size, true);
}

RZ_EXPORT void __redzone_type_declare(uintptr_t begin, size_t size,
                                      const struct rz_layout *layout) {
  if (!rz_has_cells(begin, size))
    return;
  rz_cells_clear(begin, size, 0);
  lay_out((struct rz_range){begin, begin + rz_min(size, TYPED_OF_LOCAL)}, layout, RZ_CELL_DECLARED,
          CALLER_AS(RZ_BY_DECLARATION));
}

struct rz_typed_global {
  uintptr_t begin;
  size_t size;
  const struct rz_layout *layout;
};

// A report finds their declarations by their symbols, so they need no origin.
RZ_EXPORT void __redzone_type_globals(const struct rz_typed_global *globals, size_t count) {
  for (const struct rz_typed_global *each = globals; each < globals + count; each++)
    lay_out((struct rz_range){each->begin, each->begin + rz_min(each->size, TYPED_OF_GLOBAL)},
            each->layout, RZ_CELL_DECLARED, RZ_UNKNOWN_ORIGIN);
}

// A placement new. The size of its object is seldom known, so a variable that serves as the
// storage loses its type from there to its end.
RZ_EXPORT void __redzone_type_place(uintptr_t begin, size_t known_size) {
  enum { WIDEST_PADDING = 32 }; // in cells
  if (!rz_has_cells(begin, rz_max(known_size, 1)))
    return;
  rz_cell *cells = rz_cell_at(begin);
  const uint16_t *origins = rz_origin_at(begin);
  size_t reach = *cells & RZ_CELL_DECLARED ? 1 : 0;
  for (size_t i = 0; i < reach; i++)
    if (cells[i] & RZ_CELL_DECLARED && origins[i] == origins[0]) {
      cells[i] = 0;
      reach = i + WIDEST_PADDING;
    }
  rz_cells_clear(begin, known_size, 0);
}

// A copy gives a type only to the heap. Elsewhere it may be in a union, or in an array of bytes.

// From the start of a variable.
RZ_EXPORT void __redzone_type_carry(uintptr_t to, size_t size, const struct rz_layout *layout) {
  rz_on_access(NULL, to, size, true);
  if (rz_in_heap(to) && rz_has_cells(to, size))
    lay_out((struct rz_range){to, to + size}, layout, 0, CALLER_AS(RZ_BY_COPY));
}

RZ_INLINE void copy_types(uintptr_t to, size_t size, uintptr_t from) {
  if (!rz_in_heap(to) || (to | from | size) % 2 || !rz_has_cells(from, size) ||
      !rz_has_cells(to, size)) {
    rz_on_access(NULL, to, size, true);
    return;
  }
  rz_cell *cells = rz_cell_at(to);
  const rz_cell *source = rz_cell_at(from);
  uint16_t origin = CALLER_AS(RZ_BY_COPY);
  size_t step = to - from < size ? -1 : 1; // backwards, as memmove may have to
  for (size_t i = step == 1 ? 0 : size / 2 - 1; i < size / 2; i += step) {
    rz_cell cell = source[i] & RZ_CELL_NUMBER;
    if (cells[i] != cell) {
      cells[i] = cell;
      rz_origin_at(to)[i] = origin;
    }
  }
}

RZ_EXPORT void __redzone_type_copy(uintptr_t to, size_t size, uintptr_t from) {
  copy_types(to, size, from);
}

RZ_EXPORT void __redzone_type_move(void *to, size_t size, const void *from) {
  rz_memmove(to, from, size);
  copy_types((uintptr_t)to, size, (uintptr_t)from);
}
