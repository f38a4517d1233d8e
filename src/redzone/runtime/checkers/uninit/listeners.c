// Keeps the shadow of the heap and of mappings, and follows what libc does for the program.
#include "base/options.h"
#include "base/real.h"
#include "checkers/uninit/evidence.h"
#include "checkers/uninit/report.h"
#include "process/thread.h"

// To fill all of a vast block would take memory that the program may never touch.
#define LONGEST_FILL (64 * RZ_MIB)

void uninit_on_prepare(void) {
  rz_uninit_shadow_init();
  rz_origins_init();
}

void uninit_on_default_options(void) { RZ_TAKE_DEFAULT_OPTIONS(msan); }

void uninit_on_option_variables(char **environment) {
  rz_options_parse_variable(environment, "MSAN_OPTIONS");
}

RZ_ALWAYS_INLINE void uninit_on_block_unset(struct rz_range block, uint32_t trace,
                                            uintptr_t caller) {
  size_t size = block.end - block.begin;
  size_t filled = rz_options.poison_in_malloc ? rz_min(size, LONGEST_FILL) : 0;
  bool is_checked = rz_is_known_own_code(caller) || rz_unwind_rule_at(caller).is_checked_code;
  rz_uninit_fill(block.begin, filled, rz_pattern_of_heap(trace));
  rz_uninit_reset_flags(block.begin, filled, RZ_STARTS, is_checked ? 0 : RZ_EXPOSED);
  if (RZ_UNLIKELY(filled < size))
    rz_uninit_clear(block.begin + filled, size - filled);
}

// The heap gives back the pages of such a block.
RZ_ALWAYS_INLINE void uninit_on_block_freeing(const char *via, struct rz_range block,
                                              uint32_t trace) {
  if (RZ_UNLIKELY(block.end - block.begin >= 32 * RZ_MIB))
    rz_uninit_clear(block.begin, block.end - block.begin);
}

void uninit_on_memory_reset(struct rz_range range) {
  if (rz_uninit_covers(range.begin, range.end - range.begin))
    rz_zero((uintptr_t)rz_uninit_shadow(range.begin), range.end - range.begin);
}

// To judge a byte is to read it.
void uninit_on_pages_guarded(struct rz_range pages) { uninit_on_memory_reset(pages); }

RZ_ALWAYS_INLINE void uninit_on_bytes_set(uintptr_t begin, size_t size) {
  if (RZ_LIKELY(rz_uninit_covers(begin, size)))
    rz_uninit_clear(begin, size);
}

RZ_ALWAYS_INLINE void uninit_on_bytes_copied(uintptr_t to, uintptr_t from, size_t size) {
  if (RZ_UNLIKELY(!rz_uninit_covers(to, size) || !rz_uninit_covers(from, size)))
    return;
  if (rz_uninit_set_prefix(from, size) == size) {
    rz_uninit_clear(to, size);
    return;
  }
  // So few bytes would be parted from the neighbours by which they can be judged.
  if (size < 2 * RZ_CONVINCING_BYTES)
    rz_uninit_settle(from, size, size, false);
  rz_memmove(rz_uninit_shadow(to), rz_uninit_shadow(from), size);
}

RZ_ALWAYS_INLINE void uninit_on_bytes_used(const char *via, uintptr_t begin, size_t size) {
  rz_uninit_check_bytes(via, begin, size);
}

RZ_ALWAYS_INLINE bool uninit_answer_may_be_unset(uintptr_t begin, size_t size) {
  return rz_uninit_covers(begin, size) && rz_uninit_set_prefix(begin, size) < size;
}

// For the functions of the C++ library that write out what they are given.
RZ_EXPORT void __redzone_uninit_use_bytes(const char *via, uintptr_t begin, size_t size) {
  rz_uninit_check_bytes(via, begin, size);
}
