// Reads .eh_frame, as far as a rule needs. A function that it cannot follow is taken to keep a
// frame pointer, as all do on AArch64.
#include "process/unwind_rules.h"

#include "base/system.h"
#include "config.h"
#include "process/modules.h"

// instrument/own_code.py puts a mark before a function. UBSan's signature may come between the two.
enum { MARK_DISTANCE = RZ_OWN_CODE_MARK_SIZE + RZ_SIGNATURE_ROOM, UBSAN_SIGNATURE_SIZE = 8 };

enum { DWARF_RBP = 6, DWARF_RSP = 7, DWARF_RETURN_ADDRESS = 16 };

static uint64_t take_fixed(const uint8_t **at, size_t size) {
  uint64_t value = 0;
  for (size_t i = 0; i < size; i++)
    value |= (uint64_t)*(*at)++ << 8 * i;
  return value;
}

static int64_t take_leb128(const uint8_t **at, bool is_signed) {
  uint64_t value = 0;
  unsigned shift = 0;
  do {
    value |= (uint64_t)(**at & 0x7f) << shift % 64;
    shift += 7;
  } while (*(*at)++ & 0x80);
  bool is_negative = is_signed && shift < 64 && value >> (shift - 1);
  return (int64_t)(is_negative ? value | -((uint64_t)1 << shift) : value);
}

struct cfi_row {
  int64_t cfa_register, cfa_offset;
  int64_t fp_offset; // from the CFA, or 0
  bool is_outermost;
};

// Runs a function's instructions until they reach `target`.
struct cfi_machine {
  uintptr_t location, target;
  int64_t code_unit, data_unit;
  struct cfi_row row, remembered[4];
  size_t remembered_count;
};

static void set_saved_offset(struct cfi_machine *machine, int64_t number, int64_t units) {
  if (number == DWARF_RBP)
    machine->row.fp_offset = units * machine->data_unit;
}

// False for an instruction that leaves no simple rule.
static bool run_cfi_instruction(struct cfi_machine *machine, const uint8_t **at) {
  struct cfi_row *row = &machine->row;
  uint8_t code = *(*at)++;
  switch (code) {
  case 0x00: // nop
    return true;
  case 0x02 ... 0x04: // advance_loc1, 2 and 4
    machine->location += take_fixed(at, 1 << (code - 2)) * machine->code_unit;
    return true;
  case 0x07: // undefined
    row->is_outermost |= take_leb128(at, false) == DWARF_RETURN_ADDRESS;
    return true;
  case 0x0a: // remember_state
    if (machine->remembered_count == RZ_COUNT(machine->remembered))
      return false;
    machine->remembered[machine->remembered_count++] = *row;
    return true;
  case 0x0b: // restore_state
    if (!machine->remembered_count)
      return false;
    *row = machine->remembered[--machine->remembered_count];
    return true;
  case 0x0c: // def_cfa
    row->cfa_register = take_leb128(at, false);
    row->cfa_offset = take_leb128(at, false);
    return true;
  case 0x0d: // def_cfa_register
    row->cfa_register = take_leb128(at, false);
    return true;
  case 0x0e: // def_cfa_offset
    row->cfa_offset = take_leb128(at, false);
    return true;
  case 0x2e: // GNU_args_size
    take_leb128(at, false);
    return true;
  case 0x40 ... 0x7f: // advance_loc
    machine->location += code % 0x40 * machine->code_unit;
    return true;
  case 0x80 ... 0xbf: // offset
    set_saved_offset(machine, code % 0x40, take_leb128(at, false));
    return true;
  case 0xc0 ... 0xff: // restore
    set_saved_offset(machine, code % 0x40, 0);
    return true;
  default:
    return false;
  }
}

static bool run_cfi(struct cfi_machine *machine, const uint8_t *at, const uint8_t *end) {
  while (at < end && machine->location <= machine->target)
    if (!run_cfi_instruction(machine, &at))
      return false;
  return true;
}

static const uint8_t *end_of_cfi_entry(const uint8_t *entry) {
  size_t length = take_fixed(&entry, 4);
  return entry + length;
}

// Runs the instructions that the entry shares with others, and then its own.
static bool run_fde(struct cfi_machine *machine, const uint8_t *fde) {
  const uint8_t *at = fde + 4;
  const uint8_t *cie = fde + 4 - take_fixed(&at, 4);
  at = cie + 9;
  if (*at != 'z')
    return false;
  while (*at++) {
  }
  machine->code_unit = take_leb128(&at, false);
  machine->data_unit = take_leb128(&at, true);
  take_leb128(&at, false);
  size_t augmentation = take_leb128(&at, false);
  if (!run_cfi(machine, at + augmentation, end_of_cfi_entry(cie)))
    return false;
  at = fde + 16;
  augmentation = take_leb128(&at, false);
  return run_cfi(machine, at + augmentation, end_of_cfi_entry(fde));
}

struct fde_search {
  uintptr_t pc, function;
  const uint8_t *fde; // null if there is none
};

// .eh_frame_hdr, in the one encoding that linkers write.
struct fde_index {
  uint32_t encodings;
  int32_t eh_frame;
  uint32_t count;
  struct {
    int32_t function, fde;
  } entries[];
};

static void search_fde_index(const struct fde_index *index, struct fde_search *search) {
  enum { USUAL_ENCODINGS = 0x3b031b01 };
  if (index->encodings != USUAL_ENCODINGS || !index->count)
    return;
  size_t low = 0;
  for (size_t high = index->count; high - low > 1;) {
    size_t middle = low + (high - low) / 2;
    *((uintptr_t)index + index->entries[middle].function <= search->pc ? &low : &high) = middle;
  }
  const uint8_t *fde = (const uint8_t *)index + index->entries[low].fde;
  const uint8_t *size = fde + 12;
  search->function = (uintptr_t)index + index->entries[low].function;
  if (search->pc - search->function < take_fixed(&size, 4))
    search->fde = fde;
}

static int search_module_for_fde(struct dl_phdr_info *module, size_t size, void *argument) {
  (void)size;
  struct fde_search *search = argument;
  if (!rz_range_has(rz_module_range(module), search->pc))
    return false;
  for (size_t i = 0; i < module->dlpi_phnum; i++)
    if (module->dlpi_phdr[i].p_type == PT_GNU_EH_FRAME)
      search_fde_index((const void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr), search);
  return true;
}

static bool is_mark_at(uintptr_t address, uint64_t mark) {
  const uint8_t *at = (const uint8_t *)address;
  return rz_is_readable(address) && take_fixed(&at, RZ_OWN_CODE_MARK_SIZE) == mark;
}

static bool has_mark(uintptr_t function, uint64_t mark) {
  return is_mark_at(function - MARK_DISTANCE, mark) ||
         is_mark_at(function - MARK_DISTANCE - UBSAN_SIGNATURE_SIZE, mark);
}

static atomic_bool has_seen_own_code;

bool rz_has_seen_own_code(void) { return has_seen_own_code; }

static RZ_COLD struct rz_unwind_rule derive_unwind_rule(uintptr_t pc) {
  struct fde_search search = {.pc = pc - 1};
  rz_modules_near(search.pc, search_module_for_fde, &search);
  if (!search.fde)
    return (struct rz_unwind_rule){0};
  struct rz_unwind_rule rule = {.is_own_code = has_mark(search.function, RZ_OWN_CODE_MARK)};
  rule.is_checked_code = rule.is_own_code || has_mark(search.function, RZ_HEADER_CODE_MARK);
  if (rule.is_own_code)
    has_seen_own_code = true;
  struct cfi_machine machine;
  __builtin_memset_inline(&machine, 0, sizeof machine); // libc's may not have been looked up yet
  machine.location = search.function;
  machine.target = search.pc;
  if (RZ_ALL_KEEP_FRAME_POINTERS || !run_fde(&machine, search.fde))
    return rule;
  int64_t cfa_words = machine.row.cfa_offset / (int64_t)sizeof pc;
  int64_t fp_words = -machine.row.fp_offset / (int64_t)sizeof pc;
  rule.is_outermost = machine.row.is_outermost;
  if (machine.row.cfa_register == DWARF_RSP && cfa_words == (uint16_t)cfa_words &&
      fp_words == (uint8_t)fp_words) {
    rule.cfa_words = cfa_words;
    rule.fp_words = fp_words;
  }
  return rule;
}

// An entry is one word, so that it is never seen half written. Its index stands for the low bits
// of its address, and its tag for the rest.
enum { RULE_CACHE_BITS = 16 };
union cached_rule {
  struct {
    uint32_t tag;
    struct rz_unwind_rule rule;
  };
  uint64_t word;
};
#define RULE_CACHE_SIZE ((size_t)1 << RULE_CACHE_BITS)
static _Atomic uint64_t *rule_cache;
atomic_uintptr_t rz_own_code_cache[RZ_OWN_CODE_CACHE_SIZE];

void rz_unwind_rules_init(void) {
  rule_cache = rz_private_memory(RULE_CACHE_SIZE * sizeof *rule_cache);
}

RZ_ALWAYS_INLINE struct rz_unwind_rule rz_unwind_rule_at(uintptr_t pc) {
  uint32_t tag = ~(pc >> RULE_CACHE_BITS);
  _Atomic uint64_t *entry = &rule_cache[(pc ^ tag) % RULE_CACHE_SIZE];
  union cached_rule cached = {.word = atomic_load_explicit(entry, memory_order_relaxed)};
  if (RZ_UNLIKELY(cached.tag != tag)) {
    cached = (union cached_rule){{tag, derive_unwind_rule(pc)}};
    atomic_store_explicit(entry, cached.word, memory_order_relaxed);
  }
  if (cached.rule.is_own_code && !rz_is_known_own_code(pc))
    atomic_store_explicit(&rz_own_code_cache[pc % RZ_OWN_CODE_CACHE_SIZE], pc,
                          memory_order_relaxed);
  return cached.rule;
}

void rz_unwind_rules_forget(void) {
  rz_zero((uintptr_t)rule_cache, RULE_CACHE_SIZE * sizeof *rule_cache);
  rz_zero((uintptr_t)rz_own_code_cache, sizeof rz_own_code_cache);
}
