// What the pass writes down for the runtime: constant records in each object file, laid out by
// instrument/address/notes.py. They need no relocations.
#pragma once

#include "address_abi.h"
#include "base/base.h"

// The distance from this field to another note or to a string. 0 stands for none.
typedef int32_t rz_link;

RZ_INLINE const void *rz_follow(const rz_link *link) {
  return *link ? (const char *)link + *link : NULL;
}

// A source position. `caller` is where its function was inlined.
struct rz_place {
  rz_link function, file, caller;
  uint32_t line, column;
};

struct rz_variable {
  uint64_t offset; // in its frame, or in its padded global
  uint64_t size;
  rz_link name, place;
};
_Static_assert(sizeof(struct rz_variable) == RZ_VARIABLE_NOTE_SIZE, "the pass indexes them");

// One of the accesses that a check stands for. Without a `place`, it is at the check itself.
struct rz_member {
  int32_t offset; // from the checked address
  uint32_t size;
  uint32_t is_write;
  rz_link place;
};

struct rz_site {
  uint16_t kind; // an enum rz_site_kind
  uint16_t count;
  uint32_t extent; // of the members together
  int32_t stride;
  rz_link variable; // the local, global or member of a bounds check
  struct rz_member members[];
};

struct rz_frame_note {
  uint32_t magic;
  uint32_t count;
  struct rz_variable variables[];
};

// Add a list of source positions to the current record, innermost first.
void rz_place_record(const char *key, const struct rz_place *place);

// Add a variable to the current record, as its "region".
void rz_variable_record(const char *kind, const struct rz_variable *variable,
                        struct rz_range range);
