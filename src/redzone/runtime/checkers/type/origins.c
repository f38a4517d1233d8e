#include "checkers/type/origins.h"

#include "base/system.h"

struct rz_origin *rz_origins;
rz_index rz_origins_by_pc;

void rz_origins_init(void) {
  rz_origins = rz_private_memory((RZ_UNKNOWN_ORIGIN + 1) * sizeof *rz_origins);
  rz_index_init(&rz_origins_by_pc);
}

RZ_PRESERVE_ALL uint16_t rz_origin_add(struct rz_origin origin) {
  static atomic_size_t count = 1;
  size_t number = rz_index_find(&rz_origins_by_pc, rz_hash_of_pc(origin.pc));
  if (number)
    return number;
  number = rz_min(atomic_fetch_add(&count, 1), RZ_UNKNOWN_ORIGIN);
  if (number != RZ_UNKNOWN_ORIGIN)
    rz_origins[number] = origin;
  rz_index_add(&rz_origins_by_pc, rz_hash_of_pc(origin.pc), number);
  return number;
}
