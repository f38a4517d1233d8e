#include "base/index.h"

#include "base/system.h"

enum { FIRST_TABLE_BITS = 12, TABLE_PROBES = 16 };

static void replace_table(rz_index *index, unsigned bits) {
  size_t count = (size_t)1 << bits;
  struct rz_index_table *table =
      rz_private_memory(sizeof *table + (count + TABLE_PROBES) * sizeof *table->entries);
  table->shift = 64 - bits;
  table->room = count / 3;
  RZ_STORE(*index, table);
}

void rz_index_init(rz_index *index) { replace_table(index, FIRST_TABLE_BITS); }

// The entry that has the hash, or else the one that should.
static _Atomic uint64_t *entry_for(struct rz_index_table *table, uint64_t hash) {
  _Atomic uint64_t *entry = &table->entries[hash >> table->shift];
  for (int probes = 1; probes < TABLE_PROBES && *entry && *entry >> 32 != (uint32_t)hash; probes++)
    entry++;
  return entry;
}

uint32_t rz_index_find(rz_index *index, uint64_t hash) {
  uint64_t entry = RZ_LOAD(*entry_for(RZ_LOAD(*index), hash));
  return entry >> 32 == (uint32_t)hash ? entry : 0;
}

void rz_index_add(rz_index *index, uint64_t hash, uint32_t id) {
  struct rz_index_table *table = RZ_LOAD(*index);
  RZ_STORE(*entry_for(table, hash), hash << 32 | id);
  if (atomic_fetch_sub(&table->room, 1) == 1)
    replace_table(index, 64 - table->shift + 1);
}
