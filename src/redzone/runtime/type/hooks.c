// Start-up, and what the shared runtime says of memory.
#include "core/mode.h"

#include "core/modules.h"
#include "findings/record.h"
#include "heap/block.h"
#include "type/lending.h"
#include "type/origins.h"
#include "type/report.h"
#include "type/types.h"

#include <sys/mman.h>

struct rz_range rz_mode_reserved(void) { return (struct rz_range){RZ_SHADOW_BASE, RZ_HEAP_BASE}; }

void rz_mode_init(void) {
  rz_reserve(rz_mode_reserved(), PROT_READ | PROT_WRITE);
  rz_types_init();
  rz_origins_init();
  rz_violations_init();
}

void rz_mode_forget(struct rz_range range) {
  if (rz_has_cells(range.begin, range.end - range.begin))
    rz_zero((uintptr_t)rz_cell_at(range.begin), range.end - range.begin);
}

void rz_mode_open_untouched(struct rz_range slot, struct rz_range block) {
  (void)block;
  rz_mode_forget(slot);
}

// Unchecked code may put anything on the stack, so no type may stay behind there.
void rz_mode_thread_begin(struct rz_thread *thread) { rz_mode_forget(thread->stack); }
void rz_mode_thread_end(struct rz_thread *thread) { rz_mode_forget(thread->stack); }

// Nothing says which frames will be left, so the locals of all lose their types.
void rz_mode_abandon_frames(void) {
  uintptr_t sp = rz_stack_pointer();
  if (rz_self && rz_range_has(rz_self->stack, sp))
    rz_cells_clear(sp, rz_self->stack.end - sp, 0);
}

// libc writes bytes, which leave allocated memory without a type.
__attribute__((always_inline)) void rz_mode_check(const char *via, uintptr_t begin, size_t size,
                                                  bool is_write) {
  (void)via;
  if (is_write && rz_has_cells(begin, size))
    rz_cells_clear(begin, size, RZ_CELL_DECLARED);
}

void rz_mode_lock(void) {}
void rz_mode_unlock(void) {}

void rz_mode_describe(uintptr_t address) {
  struct rz_block block = rz_block_at(address);
  if (block.state)
    rz_block_record(block);
  else
    rz_record_place_in_module("global", address);
}

// See shim/library.c.
RZ_EXPORT void __redzone_load_type(const void *inside) {
  rz_lending_add_module(rz_module_at((uintptr_t)inside).range);
}

RZ_EXPORT void __redzone_unload(const void *inside) {
  struct rz_range range = rz_module_at((uintptr_t)inside).range;
  rz_lending_remove_module(range);
  rz_mode_forget(range);
}

// A unit that was built with -fno-strict-aliasing calls this as it is loaded.
RZ_EXPORT void __redzone_type_unchecked(const char *source) {
  static atomic_flag was_said;
  if (!atomic_flag_test_and_set(&was_said))
    RZ_SAY("note: code that was built with -fno-strict-aliasing is not checked, such as ", source,
           ".");
}
