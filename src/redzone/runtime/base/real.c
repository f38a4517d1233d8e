// Finds the functions that the runtime hides, in the loader's own tables. dlsym would take a lock
// and a microsecond for each of more than a thousand, and may allocate.
#include "base/real.h"

#include "base/system.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

void *(*rz_memcpy)(void *, const void *, size_t);
void *(*rz_memmove)(void *, const void *, size_t);
void *(*rz_memset)(void *, int, size_t);
size_t (*rz_strlen)(const char *);
size_t (*rz_strnlen)(const char *, size_t);

extern struct rz_real __start_redzone_real[] __attribute__((visibility("hidden")));
extern struct rz_real __stop_redzone_real[] __attribute__((visibility("hidden")));

#ifdef RZ_PRELOADED
// A checked program has a runtime of its own, which looks past this one.
RZ_EXPORT void __redzone_preloaded(void) {}
#endif

struct symbol_table {
  uintptr_t base;
  const Elf64_Sym *symbols;
  const char *names;
  const uint16_t *versions;
  const uint32_t *gnu_hash, *old_hash;
  bool takes_old_versions;
};

static struct symbol_table symbol_table_of(const struct link_map *module) {
  struct symbol_table table = {.base = module->l_addr};
  for (const Elf64_Dyn *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
    // The loader relocates the entries only if it can write to them.
    uintptr_t address = entry->d_un.d_ptr;
    const void *pointer = (void *)(address < table.base ? table.base + address : address);
    if (entry->d_tag == DT_SYMTAB)
      table.symbols = pointer;
    else if (entry->d_tag == DT_STRTAB)
      table.names = pointer;
    else if (entry->d_tag == DT_VERSYM)
      table.versions = pointer;
    else if (entry->d_tag == DT_GNU_HASH)
      table.gnu_hash = pointer;
    else if (entry->d_tag == DT_HASH)
      table.old_hash = pointer;
  }
  return table;
}

static uint32_t gnu_hash_of(const char *name) {
  uint32_t hash = 5381;
  while (*name)
    hash = hash * 33 + (unsigned char)*name++;
  return hash;
}

static uint32_t old_hash_of(const char *name) {
  uint32_t hash = 0;
  while (*name) {
    hash = (hash << 4) + (unsigned char)*name++;
    hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
  }
  return hash;
}

// Whether the symbol is a function of that name, in a version that will do.
static bool defines_function(const struct symbol_table *table, uint32_t index, const char *name) {
  enum { HIDDEN_VERSION = 0x8000 };
  const Elf64_Sym *symbol = &table->symbols[index];
  int type = ELF64_ST_TYPE(symbol->st_info);
  if (symbol->st_shndx == SHN_UNDEF || type == STT_OBJECT || type == STT_TLS ||
      (!table->takes_old_versions && table->versions && table->versions[index] & HIDDEN_VERSION))
    return false;
  const char *its_name = table->names + symbol->st_name;
  while (*name && *name == *its_name)
    name++, its_name++;
  return *name == *its_name;
}

// These two give the symbol's index, or 0.
static uint32_t search_gnu_hash(const struct symbol_table *table, const char *name, uint32_t hash) {
  const struct {
    uint32_t bucket_count, first_symbol, filter_size, shift;
    uint64_t filter[];
  } *header = (const void *)table->gnu_hash;
  if (!header->bucket_count ||
      !(header->filter[hash / 64 & (header->filter_size - 1)] >> hash % 64 & 1))
    return 0;
  const uint32_t *buckets = (const uint32_t *)(header->filter + header->filter_size);
  const uint32_t *hashes = buckets + header->bucket_count;
  for (uint32_t index = buckets[hash % header->bucket_count]; index; index++) {
    uint32_t its_hash = hashes[index - header->first_symbol];
    if ((its_hash | 1) == (hash | 1) && defines_function(table, index, name))
      return index;
    if (its_hash & 1) // the last of its bucket
      break;
  }
  return 0;
}

static uint32_t search_old_hash(const struct symbol_table *table, const char *name) {
  uint32_t bucket_count = table->old_hash ? table->old_hash[0] : 0;
  if (!bucket_count)
    return 0;
  const uint32_t *buckets = table->old_hash + 2;
  uint32_t index = buckets[old_hash_of(name) % bucket_count];
  while (index && !defines_function(table, index, name))
    index = buckets[bucket_count + index];
  return index;
}

static void *function_in(const struct symbol_table *table, const char *name, uint32_t hash) {
  uint32_t index =
      table->gnu_hash ? search_gnu_hash(table, name, hash) : search_old_hash(table, name);
  if (!index)
    return NULL;
  void *function = (void *)(table->base + table->symbols[index].st_value);
  if (ELF64_ST_TYPE(table->symbols[index].st_info) == STT_GNU_IFUNC)
    return ((void *(*)(unsigned long))function)(getauxval(AT_HWCAP));
  return function;
}

// The modules that are loaded at the start are listed in the order in which they are searched. The
// kernel's own is listed too, but is not searched.
static void resolve_rows(struct rz_real *rows, size_t count, bool takes_old_versions) {
  uint32_t hashes[count];
  for (size_t i = 0; i < count; i++)
    hashes[i] = rows[i].function ? 0 : gnu_hash_of(rows[i].name);
  const struct link_map *module = _r_debug.r_map;
  while (module && module->l_ld != _DYNAMIC)
    module = module->l_next;
  while (module && (module = module->l_next)) {
    struct symbol_table table = symbol_table_of(module);
    if (rz_has_prefix(module->l_name, "linux-vdso.") ||
        function_in(&table, "__redzone_preloaded", gnu_hash_of("__redzone_preloaded")))
      continue;
    table.takes_old_versions = takes_old_versions;
    for (size_t i = 0; i < count; i++)
      if (!rows[i].function)
        rows[i].function = function_in(&table, rows[i].name, hashes[i]);
  }
}

void rz_real_init(void) {
  if (rz_strnlen)
    return;
  struct rz_real own[] = {
      {"memcpy", 0}, {"memmove", 0}, {"memset", 0}, {"strlen", 0}, {"strnlen", 0}};
  resolve_rows(own, RZ_COUNT(own), false);
  size_t count = ((uintptr_t)__stop_redzone_real - (uintptr_t)__start_redzone_real) / sizeof *own;
  resolve_rows(__start_redzone_real, count, false);
  resolve_rows(__start_redzone_real, count, true); // for those that libc keeps only for old code
  rz_memcpy = own[0].function;
  rz_memmove = own[1].function;
  rz_memset = own[2].function;
  rz_strlen = own[3].function;
  rz_strnlen = own[4].function;
}

RZ_NOINLINE void *rz_real_resolve(struct rz_real *row) {
  rz_real_init();
  if (!row->function) // its library may have been opened since
    row->function = dlsym(RTLD_NEXT, row->name);
  if (!row->function)
    RZ_FAIL("no library of this program has ", row->name, ". Link the one that does.");
  return row->function;
}
