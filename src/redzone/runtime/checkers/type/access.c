// The accesses of checked code whose cells do not simply have their type.
#include "base/entry_x86_64.h"
#include "checkers/type/origins.h"
#include "checkers/type/report.h"
#include "process/trace.h"

// Only the first access to a variable shows exactly what it was declared as.
RZ_INLINE bool tells_more(const struct rz_type *access, const struct rz_type *held) {
  return held->is_vague && access->is_cxx == held->is_cxx && (access->path[0] || !held->member);
}

// In C++ any store may begin the life of an object, as the one after `new (place) int` does.
RZ_INLINE bool can_retype(rz_cell cell, const struct rz_type *type) {
  return !(cell & RZ_CELL_DECLARED) || ((type->is_cxx || rz_type_in(cell)->is_cxx) &&
                                        !rz_types_may_alias(type, rz_type_in(cell)));
}

RZ_INLINE rz_cell *agreed_with(struct rz_tag *tag, rz_cell cell) {
  return &tag->agreed[cell % RZ_COUNT(tag->agreed)];
}

// Brings the cells up to date. Returns the index of one that forbids the access, or else -1.
RZ_INLINE int apply_access(uintptr_t address, bool is_write, uintptr_t pc, struct rz_tag *tag) {
  const struct rz_type *type = &tag->type;
  rz_cell *cells = rz_cell_at(address);
  rz_cell own = rz_tag_cell(tag);
  rz_cell old = own;
  rz_cell new = own;
  uint16_t origin = 0;
#pragma nounroll
  for (int i = 0; i < type->size / 2; i++) {
    if (cells[i] != old) { // mostly they are all alike
      new = old = cells[i];
      origin = 0;
      if (is_write && can_retype(old, type)) {
        new = own;
        origin = rz_origin_number(pc, RZ_BY_WRITE);
      } else if (old && !rz_types_may_alias(type, rz_type_in(old))) {
        return i;
      } else if (old && tells_more(type, rz_type_in(old))) {
        new = own | (old & RZ_CELL_DECLARED);
      } else {
        *agreed_with(tag, old) = old;
      }
    }
    if (new != old)
      cells[i] = new;
    if (origin)
      rz_origin_at(address)[i] = origin;
  }
  return -1;
}

// Whether finish_type must follow. `how` is the size, shifted left once, and whether it is a write.
static RZ_PRESERVE_ALL bool handle_any(uintptr_t address, uint32_t how, uintptr_t pc,
                                       struct rz_tag *tag) {
  if (RZ_UNLIKELY(!rz_has_cells(address, how / 2)))
    return false;
  if (!rz_tag_cell(tag)) {
    if (how % 2)
      rz_cells_clear(address, how / 2, RZ_CELL_DECLARED);
    return false;
  }
  return rz_tag_cell(tag) == RZ_UNNUMBERED ||
         (apply_access(address, how % 2, pc, tag) >= 0 && !rz_violation_is_known(pc));
}

// The two usual cases: the first store to fresh memory, and a type that has been met before.
__attribute__((used)) static RZ_PRESERVE_ALL bool type_missed(uintptr_t address, uint32_t how,
                                                              const struct rz_frame_link *frame,
                                                              struct rz_tag *tag) {
  if (RZ_UNLIKELY(!rz_has_cells(address, 0) || rz_tag_cell(tag) - 1U >= RZ_UNNUMBERED - 1))
    return handle_any(address, how, frame->pc, tag);
  rz_cell *cells = rz_cell_at(address);
  uint64_t four = *(rz_four_cells *)cells;
  rz_cell first = four;
  if (how % 2 && !(four & RZ_EACH_CELL(RZ_CELL_DECLARED) & tag->mask << 1) &&
      how / 2 <= sizeof four) {
    uint16_t origin = rz_origin_number(frame->pc, RZ_BY_WRITE);
    rz_cells_fill(cells, how / 2, tag->pattern);
    rz_cells_fill(rz_origin_at(address), how / 2, RZ_EACH_CELL(origin));
    return false;
  }
  bool is_agreed = *agreed_with(tag, first) == first &&
                   (how % 2 == 0 || first & RZ_CELL_DECLARED) &&
                   !((four ^ RZ_EACH_CELL(first)) & tag->mask);
  return !is_agreed && handle_any(address, how, frame->pc, tag);
}

__attribute__((used)) static void finish_type(uintptr_t address, uint32_t how,
                                              const struct rz_frame_link *frame,
                                              struct rz_tag *tag) {
  rz_tag_number(tag);
  if (!handle_any(address, how, frame->pc, tag))
    return;
  int index = apply_access(address, how % 2, frame->pc, tag);
  rz_cell cell = index < 0 ? 0 : rz_cell_at(address)[index];
  if (cell) // or else another thread has changed it
    rz_violation_report((struct rz_violation){frame->pc, address, how % 2, &tag->type,
                                              address + 2UL * index, cell});
}

RZ_ACCESS_ENTRY(__redzone_type_access, type_missed, finish_type)
