#include "checkers/type/types.h"

#include "base/index.h"
#include "base/real.h"
#include "base/system.h"

_Static_assert(offsetof(struct rz_tag, type.name) == 80, "checked code knows the layout");

enum { LONGEST_TYPE_NAME = 1023 };

struct rz_type *rz_types;
static char *type_names;
static rz_index types_by_hash;

void rz_types_init(void) {
  rz_types = rz_private_memory(RZ_UNNUMBERED * sizeof *rz_types);
  type_names = rz_private_memory(RZ_UNNUMBERED * (LONGEST_TYPE_NAME + 1UL));
  rz_index_init(&types_by_hash);
}

static const char *copy_of_name(const char *name) {
  static atomic_size_t used;
  size_t length = rz_strnlen(name, LONGEST_TYPE_NAME);
  return rz_memcpy(type_names + atomic_fetch_add(&used, length + 1), name, length);
}

static size_t add_type(const struct rz_type *type) {
  static atomic_size_t count = 1;
  size_t number = atomic_fetch_add(&count, 1);
  if (number == RZ_UNNUMBERED)
    RZ_SAY("note: the program has used 32,766 types and members. Further ones are not checked.");
  if (number >= RZ_UNNUMBERED)
    return 0;
  rz_types[number] = *type;
  rz_types[number].name = copy_of_name(type->name);
  rz_index_add(&types_by_hash, type->hash, number);
  return number;
}

RZ_PRESERVE_ALL void rz_tag_number(struct rz_tag *tag) {
  if (rz_tag_cell(tag) != RZ_UNNUMBERED)
    return;
  size_t number = rz_index_find(&types_by_hash, tag->type.hash) ?: add_type(&tag->type);
  __atomic_store_n(&tag->pattern, RZ_EACH_CELL(number), __ATOMIC_RELEASE);
}
