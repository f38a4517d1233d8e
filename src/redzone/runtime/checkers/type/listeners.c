// Start-up, and what the shared runtime says of memory.
#include "base/options.h"
#include "checkers/type/origins.h"
#include "checkers/type/report.h"
#include "checkers/type/shadow.h"
#include "checkers/type/types.h"
#include "checkers/type/unchecked.h"
#include "findings/record.h"
#include "heap/block.h"
#include "process/modules.h"

#include <sys/mman.h>

void type_on_prepare(void) {
  rz_reserve((struct rz_range){RZ_SHADOW_BASE, RZ_HEAP_BASE}, PROT_READ | PROT_WRITE);
  rz_types_init();
  rz_origins_init();
  rz_violations_init();
}

void type_on_default_options(void) {
  RZ_TAKE_DEFAULT_OPTIONS(tysan);
  RZ_TAKE_DEFAULT_SUPPRESSIONS(tysan);
}

void type_on_option_variables(char **environment) {
  rz_options_parse_variable(environment, "TYSAN_OPTIONS");
}

void type_on_start(char **environment) { rz_classify_modules(); }

RZ_ALWAYS_INLINE void type_on_block_allocated(uintptr_t slot, size_t slot_size, uintptr_t begin,
                                              size_t size) {
  rz_cells_clear(begin, size, 0);
}

void type_on_memory_reset(struct rz_range range) {
  if (rz_has_cells(range.begin, range.end - range.begin))
    rz_zero((uintptr_t)rz_cell_at(range.begin), range.end - range.begin);
}

void type_on_untouched_block_allocated(struct rz_range slot, struct rz_range block) {
  type_on_memory_reset(slot);
}

// Unchecked code may put anything on the stack, so no type may stay behind there.
void type_on_thread_begin(struct rz_thread *thread) { type_on_memory_reset(thread->stack); }
void type_on_thread_end(struct rz_thread *thread) { type_on_memory_reset(thread->stack); }

// Nothing says which frames will be left, so the locals of all lose their types.
void type_on_frames_abandoned(void) {
  uintptr_t sp = rz_stack_pointer();
  if (rz_self && rz_range_has(rz_self->stack, sp))
    rz_cells_clear(sp, rz_self->stack.end - sp, 0);
}

// libc writes bytes, which leave allocated memory without a type.
RZ_ALWAYS_INLINE void type_on_access(const char *via, uintptr_t begin, size_t size, bool is_write) {
  if (is_write && rz_has_cells(begin, size))
    rz_cells_clear(begin, size, RZ_CELL_DECLARED);
}

RZ_ALWAYS_INLINE bool type_answer_can_skip_access(uintptr_t begin, size_t size) { return false; }

void type_on_sync_used(const char *via, uintptr_t object, size_t size, bool is_taking) {
  type_on_access(via, object, size, true);
}

bool type_answer_describes(uintptr_t address) {
  struct rz_block block = rz_block_at(address);
  if (block.state)
    rz_block_record(block);
  else
    rz_record_place_in_module("global", address);
  return true;
}

void type_on_library_loaded(uintptr_t inside) { rz_checked_module_add(rz_module_at(inside).range); }

void type_on_library_unloading(uintptr_t inside) {
  struct rz_range range = rz_module_at(inside).range;
  rz_checked_module_remove(range);
  type_on_memory_reset(range);
}

// A unit that was built with -fno-strict-aliasing calls this as it is loaded.
RZ_EXPORT void __redzone_type_unchecked(const char *source) {
  static atomic_flag was_said;
  if (!atomic_flag_test_and_set(&was_said))
    RZ_SAY("note: code that was built with -fno-strict-aliasing is not checked, such as ", source,
           ".");
}
