// Numbers the places in the code that give memory a type.
#pragma once

#include "base/index.h"

enum rz_cause { RZ_BY_WRITE, RZ_BY_COPY, RZ_BY_DECLARATION };

struct rz_origin {
  uintptr_t pc; // 0 if it is not known
  enum rz_cause cause;
};

enum { RZ_UNKNOWN_ORIGIN = UINT16_MAX };

extern struct rz_origin *rz_origins;
extern rz_index rz_origins_by_pc;

void rz_origins_init(void);
RZ_PRESERVE_ALL uint16_t rz_origin_add(struct rz_origin origin);

RZ_INLINE uint64_t rz_hash_of_pc(uintptr_t pc) { return rz_hash_finish(rz_hash(0, pc)); }

RZ_INLINE uint16_t rz_origin_number(uintptr_t pc, enum rz_cause cause) {
  return rz_index_peek(&rz_origins_by_pc, rz_hash_of_pc(pc))
             ?: rz_origin_add((struct rz_origin){pc, cause});
}
