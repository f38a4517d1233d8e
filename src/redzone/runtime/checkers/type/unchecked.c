// Forgets the types of memory that escapes to unchecked code.
//
// Unchecked code may store any type in memory that it can reach, and nothing shows us its stores.
// So memory loses its types where it passes between such code and checked code, as if bytes had
// been written to it. A variable keeps its declared type. instrument/type/unchecked.py adds the
// calls.
#include "checkers/type/unchecked.h"

#include "checkers/type/shadow.h"
#include "heap/block.h"
#include "process/modules.h"
#include "process/thread.h"

enum owner {
  CHECKED,
  SYSTEM, // writes only where an argument points, and keeps no pointer
  UNCHECKED,
};

// The size of a buffer is not known. Erasing goes on until so many bytes have had no type, so its
// cost is paid for by the stores that gave the types.
enum { GAP_IN_ARGUMENT = 4096, GAP_ELSEWHERE = 256, LINE = 256 };
enum { FOLLOWED_WORDS = 32, REMEMBERED = 8, MOST_MODULES = 256 };

typedef uint64_t unaligned_word __attribute__((aligned(1), may_alias));

struct module_set {
  struct rz_range ranges[MOST_MODULES];
  atomic_size_t count;
};

static struct module_set system_modules, checked_modules;

// A library may keep a pointer from one call, and write through it in a later one.
static RZ_THREAD_LOCAL struct {
  uintptr_t pointers[REMEMBERED];
  unsigned next;
} escaped;

static RZ_THREAD_LOCAL uintptr_t latest_callee; // of checked code

static bool set_has(const struct module_set *set, uintptr_t address) {
  for (size_t i = 0, count = RZ_LOAD(set->count); i < count; i++)
    if (rz_range_has(set->ranges[i], address))
      return true;
  return false;
}

// The loader's lock keeps changes apart.
static void set_add(struct module_set *set, struct rz_range range) {
  size_t count = RZ_LOAD(set->count);
  size_t at = 0;
  while (at < count && set->ranges[at].end)
    at++;
  if (at == MOST_MODULES)
    return;
  set->ranges[at] = range;
  RZ_STORE(set->count, rz_max(count, at + 1));
}

static int classify_module(struct dl_phdr_info *info, size_t size, void *unused) {
  (void)size, (void)unused;
  static const char *const system_names[] = {
      "libc.so",     "libm.so",      "libpthread.so", "libdl.so",  "librt.so",   "ld-linux",
      "libgcc_s.so", "libstdc++.so", "libc++",        "libomp.so", "linux-vdso",
  };
  const char *name = info->dlpi_name;
  for (const char *at = name; *at; at++)
    if (*at == '/')
      name = at + 1;
  struct rz_range range = rz_module_range(info);
  if (rz_range_has(range, (uintptr_t)&checked_modules))
    set_add(&checked_modules, range);
  for (size_t i = 0; i < RZ_COUNT(system_names); i++)
    if (rz_has_prefix(name, system_names[i]))
      set_add(&system_modules, range);
  return 0;
}

void rz_classify_modules(void) { dl_iterate_phdr(classify_module, NULL); }

void rz_checked_module_add(struct rz_range range) { set_add(&checked_modules, range); }

void rz_checked_module_remove(struct rz_range range) {
  for (size_t i = 0; i < RZ_LOAD(checked_modules.count); i++)
    if (checked_modules.ranges[i].begin == range.begin)
      checked_modules.ranges[i] = (struct rz_range){0, 0};
}

// A checked module may have unchecked objects in it, and only there is it safe to look for the
// signature.
RZ_INLINE enum owner owner_of(uintptr_t function) {
  if (rz_is_runtime_code(function))
    return CHECKED;
  if (!set_has(&checked_modules, function))
    return set_has(&system_modules, function) ? SYSTEM : UNCHECKED;
  return ((const unaligned_word *)function)[-1] == RZ_CHECKED_SIGNATURE ? CHECKED : UNCHECKED;
}

// The rest of its heap block, if it is in one.
static struct rz_range reach_of(uintptr_t pointer) {
  if (!rz_has_cells(pointer, 1) || pointer < RZ_PAGE)
    return (struct rz_range){0, 0};
  if (!rz_in_heap(pointer)) {
    uintptr_t end = pointer < RZ_HEAP_BASE ? RZ_LOW_MEMORY_END : RZ_ADDRESS_LIMIT - RZ_MIB;
    return (struct rz_range){pointer, rz_max(pointer, end)};
  }
  struct rz_block block = rz_block_at(pointer);
  bool is_live = block.state && *block.state == RZ_SLOT_LIVE;
  return (struct rz_range){pointer, rz_max(pointer, is_live ? block.begin + block.size : 0)};
}

// Whether any cell of the LINE bytes from `at` on has a type that is not declared.
RZ_INLINE bool has_erasable_cell(uintptr_t at) {
  typedef int16_t eight_cells __attribute__((vector_size(16), aligned(2), may_alias));
  const eight_cells *cells = (const eight_cells *)rz_cell_at(at);
  eight_cells highest = {0}; // as a signed number, a declared cell is negative
#pragma unroll
  for (size_t i = 0; i < LINE / sizeof *cells; i++)
    highest = __builtin_elementwise_max(highest, cells[i]);
  return __builtin_reduce_max(highest) > 0;
}

// It writes single cells, since the variables around them may be another thread's.
static void erase_types(struct rz_range reach, size_t gap) {
  uintptr_t limit = reach.begin + gap;
  for (uintptr_t at = reach.begin; at < rz_min(limit, reach.end); at += LINE) {
    if (!has_erasable_cell(at))
      continue;
    for (rz_cell *cell = rz_cell_at(at); cell <= rz_cell_at(rz_min(at + LINE, reach.end) - 1);
         cell++)
      if (*cell && !(*cell & RZ_CELL_DECLARED))
        *cell = 0;
    limit = at + LINE + gap;
  }
}

// A stream's descriptor, for instance, points to its buffers.
static void erase_pointees(struct rz_range reach) {
  uintptr_t copy[FOLLOWED_WORDS];
  const uintptr_t *words = (const uintptr_t *)reach.begin;
  size_t size = rz_min(reach.end - reach.begin, sizeof copy);
  if (!size || reach.begin % sizeof *words)
    return;
  // Any whole page that the program has may be a guard page.
  bool is_small_block = rz_in_heap(reach.begin) && reach.end - reach.begin < RZ_PAGE;
  bool is_local =
      rz_self && rz_range_has(rz_self->stack, rz_stack_pointer()) &&
      rz_range_has((struct rz_range){rz_stack_pointer(), rz_self->stack.end - size}, reach.begin);
  if (!is_small_block && !is_local && *rz_cell_at(reach.begin) & RZ_CELL_DECLARED) {
    size = rz_min(size, RZ_PAGE - reach.begin % RZ_PAGE);
  } else if (!is_small_block && !is_local) {
    if (!has_erasable_cell(reach.begin))
      return; // bytes, as far as checked code knows
    size = rz_read_memory(copy, reach.begin, size);
    words = copy;
  }
  for (size_t i = 0; i < size / sizeof *words; i++)
    erase_types(reach_of(words[i]), GAP_ELSEWHERE);
}

static void remember(uintptr_t pointer) {
  for (size_t i = 0; i < REMEMBERED; i++)
    if (escaped.pointers[i] == pointer)
      return;
  escaped.pointers[escaped.next++ % REMEMBERED] = pointer;
}

static RZ_NOINLINE void share(enum owner owner, uintptr_t pointer) {
  struct rz_range reach = reach_of(pointer);
  if (owner == UNCHECKED && reach.begin != reach.end) {
    erase_pointees(reach);
    remember(pointer);
  }
  erase_types(reach, owner == SYSTEM ? GAP_ELSEWHERE : GAP_IN_ARGUMENT);
}

// Checked code is about to call `callee`.
RZ_EXPORT void __redzone_type_call(uintptr_t callee) {
  latest_callee = callee;
  if (escaped.next && owner_of(callee) == UNCHECKED)
    for (size_t i = 0; i < REMEMBERED; i++)
      erase_types(reach_of(escaped.pointers[i]), GAP_ELSEWHERE);
}

// `pointer` is an argument of that call, or its result.
RZ_EXPORT void __redzone_type_share(uintptr_t callee, uintptr_t pointer) {
  enum owner owner = owner_of(callee);
  if (owner != CHECKED)
    share(owner, pointer);
}

// It is a parameter of the checked `function`, which will return to `caller`.
RZ_EXPORT void __redzone_type_receive(uintptr_t function, uintptr_t caller, uintptr_t pointer) {
  if (function != latest_callee && !rz_is_runtime_code(caller) && !set_has(&system_modules, caller))
    share(UNCHECKED, pointer);
}
