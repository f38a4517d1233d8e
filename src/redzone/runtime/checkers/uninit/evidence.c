#include "checkers/uninit/evidence.h"

#include "base/index.h"
#include "checkers/uninit/origins.h"
#include "heap/spans.h"
#include "process/thread.h"
#include "process/unwind_rules.h"

enum { LONGEST_COINCIDENCE = 7, MENDED_AHEAD = 64, EXPOSURE_REACH = 4096, POINTERS_WITHIN = 64 };

#define ONES 0x0101010101010101U
#define HIGH_BITS (0x80 * ONES)

// The top bit of each byte that is not 0.
RZ_INLINE uint64_t nonzero_bytes(uint64_t word) {
  return (((word & ~HIGH_BITS) + ~HIGH_BITS) | word) & HIGH_BITS;
}

// Whether any byte of an aligned word has changed behind the shadow's back.
RZ_INLINE bool has_changed(uintptr_t word) {
  uint64_t shadow = rz_word_at(rz_uninit_shadow(word));
  return shadow && nonzero_bytes(shadow) &
                       nonzero_bytes(shadow ^ RZ_UNINIT_KEY * ONES ^ rz_word_at((void *)word));
}

RZ_INLINE size_t mend_bytes(struct rz_range window, struct rz_range counted) {
  size_t changed = 0;
  uintptr_t run = 0; // where the matches since the last changed byte begin, if that is near
  for (uintptr_t at = window.begin; at < window.end; at++) {
    volatile uint8_t *shadow = rz_uninit_shadow(at);
    uint8_t expected = *shadow;
    if (!expected || (expected ^ RZ_UNINIT_KEY) == *(const uint8_t *)at) {
      run = expected && at - run < LONGEST_COINCIDENCE ? run : 0;
      continue;
    }
    for (uintptr_t mended = run ?: at; mended <= at; mended++)
      *(volatile uint8_t *)rz_uninit_shadow(mended) = 0;
    // The byte on either side may be its library's too.
    for (uintptr_t beside = at - 1; beside <= at + 1; beside += 2)
      if (*rz_uninit_shadow(beside))
        *rz_uninit_flags(beside) |= RZ_EXPOSED;
    changed += rz_range_has(counted, at);
    run = at + 1;
  }
  return changed;
}

// Words are read only where their shadow is not 0, in the pages that the range itself touches.
RZ_INLINE struct rz_range words_around(uintptr_t begin, size_t size, size_t before, size_t after) {
  uintptr_t end = begin + size;
  return (struct rz_range){
      rz_max(rz_align_down(begin - before, 8), rz_align_down(begin, RZ_PAGE)),
      rz_min(rz_align_up(end + after, 8), rz_align_up(end, RZ_PAGE)),
  };
}

RZ_PRESERVE_ALL size_t rz_uninit_mend(uintptr_t begin, size_t size) {
  struct rz_range near = words_around(begin, size, 1, 1);
  uintptr_t word = near.begin;
  while (word < near.end && !has_changed(word))
    word += sizeof word;
  if (word == near.end)
    return 0;
  return mend_bytes(words_around(begin, size, LONGEST_COINCIDENCE + 1, MENDED_AHEAD),
                    (struct rz_range){begin, begin + size});
}

RZ_INLINE void expose_onward(uintptr_t pointer) {
  if (rz_uninit_covers(pointer, 0) && !(*rz_uninit_flags(pointer) & RZ_EXPOSED_ONWARD))
    *rz_uninit_flags(pointer) |= RZ_EXPOSED_ONWARD;
}

// A library may be given a pointer that it is not meant to follow.
RZ_INLINE bool is_surely_readable(uintptr_t address) {
  extern char __data_start[] __attribute__((weak)), _end[];
  if (rz_in_heap(address))
    return !rz_units[rz_unit_of(address)].is_sealed &&
           !rz_spans[rz_units[rz_unit_of(address)].first].is_guarded;
  uintptr_t here = (uintptr_t)&address;
  if (rz_self && rz_range_has(rz_self->stack, here) && here < address &&
      address < rz_self->stack.end)
    return true;
  return address - RZ_PRIVATE_BASE < RZ_PRIVATE_SIZE ||
         (__data_start && (uintptr_t)__data_start <= address && address < (uintptr_t)_end);
}

RZ_PRESERVE_ALL void rz_uninit_expose(uintptr_t pointer, size_t granules) {
  if (granules && rz_uninit_covers(pointer, granules * RZ_UNINIT_GRANULE)) {
    // An object that does not start a granule reaches into one more.
    size_t count = granules + (pointer % RZ_UNINIT_GRANULE != 0);
#pragma clang loop unroll(disable) vectorize(disable)
    for (size_t i = 0; i < count; i++)
      rz_uninit_flags(pointer)[i] |= RZ_EXPOSED;
  } else if (!granules) {
    expose_onward(pointer);
    if (pointer % sizeof pointer || !is_surely_readable(pointer))
      return;
    uintptr_t end = rz_min(pointer + POINTERS_WITHIN, rz_align_up(pointer + 1, RZ_PAGE));
#pragma clang loop unroll(disable) vectorize(disable)
    for (uintptr_t at = pointer; at < end; at += sizeof at) {
      uintptr_t target = rz_word_at((const void *)at);
      if (target >= RZ_HEAP_BASE) // anything lower is a number, or in no block or local
        expose_onward(target);
    }
  }
}

RZ_INLINE bool is_exposed(uintptr_t address) {
  const uint8_t *flags = rz_uninit_flags(address);
  // What lies in the next page was not looked at.
  if (*flags & RZ_EXPOSED || (address + 1) % RZ_PAGE < 2)
    return true;
  for (size_t back = 0; back < EXPOSURE_REACH / RZ_UNINIT_GRANULE; back++, flags--)
    if (*flags & (RZ_EXPOSED_ONWARD | RZ_STARTS))
      return *flags & RZ_EXPOSED_ONWARD;
  return false;
}

// Whether each has met a library's bytes. Two may share an entry, which only makes both wary.
RZ_INLINE volatile bool *is_wary(uintptr_t site) {
  enum { WARY_BITS = 16 };
  static bool sites[1 << WARY_BITS];
  return &sites[rz_hash(0, site) >> (64 - WARY_BITS)];
}

RZ_INLINE size_t count_pattern_bytes(uintptr_t begin, size_t size) {
  size_t count = 0;
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = 0; i < size && count < RZ_CONVINCING_BYTES; i++)
    count += rz_is_pattern_byte(rz_uninit_shadow(begin)[i] ^ RZ_UNINIT_KEY);
  return count;
}

// A loop that goes on to match byte after byte is as convincing as one wider load.
RZ_INLINE bool continues_streak(uintptr_t begin, size_t size, size_t matches) {
  static RZ_THREAD_LOCAL struct rz_range streak;
  if (matches < size)
    return false;
  streak = (struct rz_range){streak.end == begin ? streak.begin : begin, begin + size};
  return streak.end - streak.begin >= RZ_CONVINCING_BYTES;
}

RZ_PRESERVE_ALL void rz_uninit_settle(uintptr_t begin, size_t size, uintptr_t site, bool is_bool) {
  if (rz_uninit_mend(begin, size))
    *is_wary(site) = true;
  size_t first = rz_uninit_set_prefix(begin, size);
  size_t matches = count_pattern_bytes(begin + first, size - first);
  if (first == size || matches == RZ_CONVINCING_BYTES || (is_bool && matches))
    return;
  if ((*is_wary(site) || is_exposed(begin + first)) && !continues_streak(begin, size, matches))
    for (size_t i = first; i < size; i++)
      ((volatile uint8_t *)rz_uninit_shadow(begin))[i] = 0;
}

static RZ_COLD bool is_called_by_checked_code(void) {
  uintptr_t pcs[16];
  struct rz_trace stack = rz_trace_unwind_up_to(pcs, RZ_COUNT(pcs));
  for (size_t i = 0; i < stack.depth; i++)
    if (!rz_is_runtime_code(pcs[i]))
      return rz_unwind_rule_at(pcs[i]).is_checked_code;
  return false;
}

struct rz_range rz_uninit_first_unset(const char *via, uintptr_t begin, size_t size) {
  uintptr_t end = begin + size;
  if (rz_uninit_mend(begin, size) - 1 < RZ_CONVINCING_BYTES - 1)
    *is_wary((uintptr_t)via) = true;
  for (uintptr_t at = begin; (at += rz_uninit_set_prefix(at, end - at)) < end;) {
    struct rz_range run = {at, at};
    while (run.end < end && *rz_uninit_shadow(run.end))
      run.end++;
    if (count_pattern_bytes(at, run.end - at) == RZ_CONVINCING_BYTES ||
        (!*is_wary((uintptr_t)via) && !is_exposed(at) && is_called_by_checked_code()))
      return run;
    rz_uninit_clear(at, run.end - at);
  }
  return (struct rz_range){0, 0};
}
