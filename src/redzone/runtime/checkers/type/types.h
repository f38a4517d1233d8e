// The types of accesses and of memory. instrument/type/tags.py says what the fields mean, and
// instrument/type/tables.py writes them. Each name in it has become a hash, and 0 ends a list.
#pragma once

#include "checkers/type/shadow.h"

struct rz_type {
  uint32_t lineage[RZ_TYPE_DEPTH];
  uint32_t path[RZ_TYPE_DEPTH];
  uint32_t member;
  uint8_t size; // 0 for an access that has no type
  bool is_cxx;
  bool is_vague;
  uint64_t hash; // of all the rest
  const char *name;
};

// Checked code has one for each type that it uses. An access needs nothing more if
// (cells ^ pattern) & mask == 0, for the four cells from its address on.
struct rz_tag {
  uint64_t pattern; // the type's number in each cell, at first RZ_UNNUMBERED
  uint64_t mask;
  rz_cell agreed[RZ_AGREED_TYPES]; // others that it has lately met and may leave as they are
  struct rz_type type;
};

enum { RZ_UNNUMBERED = RZ_CELL_NUMBER };

// By number. They are copies, since a library may be closed.
extern struct rz_type *rz_types;

void rz_types_init(void);

// Its number is then the same in every module, or 0 if there are too many.
RZ_PRESERVE_ALL void rz_tag_number(struct rz_tag *tag);

RZ_INLINE rz_cell rz_tag_cell(const struct rz_tag *tag) { return tag->pattern; }
RZ_INLINE const struct rz_type *rz_type_in(rz_cell cell) {
  return &rz_types[cell & RZ_CELL_NUMBER];
}

// Whether the shorter list is the start of the other.
RZ_INLINE bool rz_lists_agree(const uint32_t *a, const uint32_t *b) {
#pragma nounroll
  for (size_t i = 0; i < RZ_TYPE_DEPTH && a[i] && b[i]; i++)
    if (a[i] != b[i])
      return false;
  return true;
}

RZ_INLINE bool rz_types_may_alias(const struct rz_type *a, const struct rz_type *b) {
  if (a->is_cxx != b->is_cxx)
    return a->lineage[0] == b->lineage[0];
  return rz_lists_agree(a->lineage, b->lineage) && rz_lists_agree(a->path, b->path) &&
         (!a->member || !b->member || a->member == b->member);
}
