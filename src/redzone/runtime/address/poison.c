// Poisoning by the program, through <sanitizer/asan_interface.h> and its kin. Checked code sees
// __has_feature(address_sanitizer), so allocators and containers call these.
#include "core/options.h"
#include "core/real.h"
#include "core/start.h"
#include "core/thread.h"
#include "heap/block.h"

static size_t valid_bytes(uintptr_t granule) {
  uint8_t shadow = *rz_shadow(granule);
  return shadow < RZ_REACH ? RZ_REACH - shadow : 0;
}

// Bring the counts of the whole granules before `granule` into line with its own.
static void recount_before(uintptr_t granule) {
  size_t valid = valid_bytes(granule);
  for (size_t i = 0; i <= RZ_REACH / RZ_GRANULE && granule; i++) {
    granule -= RZ_GRANULE;
    if (valid_bytes(granule) < RZ_GRANULE)
      return;
    valid = rz_min(valid + RZ_GRANULE, RZ_REACH);
    if (valid != valid_bytes(granule))
      *rz_shadow(granule) = RZ_REACH - valid;
  }
}

// A granule's valid bytes must be its first ones, so bytes before valid ones stay valid.
static void poison(uintptr_t begin, uintptr_t end, enum rz_poison why) {
  uintptr_t first = rz_align_down(begin, RZ_GRANULE);
  uintptr_t last = rz_align_down(end, RZ_GRANULE);
  if (last != end && valid_bytes(last) && valid_bytes(last) <= end - last)
    last += RZ_GRANULE;
  if (begin >= end || first == last)
    return;
  uintptr_t whole = rz_align_up(begin, RZ_GRANULE);
  if (valid_bytes(first) > begin - first)
    *rz_shadow(first) = RZ_REACH - (begin - first);
  rz_shadow_poison(whole, last - whole, why);
  recount_before(first);
}

static void unpoison(uintptr_t begin, uintptr_t end) {
  if (begin >= end)
    return;
  uintptr_t first = rz_align_down(begin, RZ_GRANULE);
  uintptr_t last = rz_align_down(end, RZ_GRANULE);
  if (valid_bytes(last) < end - last)
    *rz_shadow(last) = RZ_REACH - (end - last);
  rz_shadow_clear(first, last - first);
  recount_before(last);
  recount_before(first);
}

RZ_EXPORT void __asan_poison_memory_region(uintptr_t begin, size_t size) {
  poison(begin, begin + size, RZ_POISON_USER);
}

RZ_EXPORT void __asan_unpoison_memory_region(uintptr_t begin, size_t size) {
  unpoison(begin, begin + size);
}

RZ_EXPORT int __asan_address_is_poisoned(uintptr_t address) {
  return rz_mode_valid_prefix(address, 1) == 0;
}

RZ_EXPORT uintptr_t __asan_region_is_poisoned(uintptr_t begin, size_t size) {
  size_t valid = rz_mode_valid_prefix(begin, size);
  return valid < size ? begin + valid : 0;
}

// The elements lie in [begin, new_middle), and lay in [begin, old_middle).
RZ_EXPORT void __sanitizer_annotate_contiguous_container(uintptr_t begin, uintptr_t end,
                                                         uintptr_t old_middle,
                                                         uintptr_t new_middle) {
  (void)begin;
  if (!rz_options.detect_container_overflow)
    return;
  if (new_middle >= old_middle)
    unpoison(old_middle, new_middle);
  else
    poison(new_middle, rz_min(end, rz_align_up(old_middle, RZ_GRANULE)), RZ_POISON_CONTAINER);
}

RZ_EXPORT void
__sanitizer_annotate_double_ended_contiguous_container(uintptr_t begin, uintptr_t end,
                                                       uintptr_t old_first, uintptr_t old_last,
                                                       uintptr_t new_first, uintptr_t new_last) {
  if (!rz_options.detect_container_overflow)
    return;
  // A granule that the storage shares with what lies before it stays as it is.
  uintptr_t old_begin =
      rz_max(rz_align_down(old_first, RZ_GRANULE), rz_align_up(begin, RZ_GRANULE));
  uintptr_t old_end = rz_min(end, rz_align_up(old_last, RZ_GRANULE));
  if (new_first == new_last) {
    poison(old_begin, old_end, RZ_POISON_CONTAINER);
    return;
  }
  poison(old_begin, rz_min(old_end, rz_align_down(new_first, RZ_GRANULE)), RZ_POISON_CONTAINER);
  poison(rz_max(old_begin, new_last), old_end, RZ_POISON_CONTAINER);
  unpoison(new_first, rz_min(new_last, old_first));
  unpoison(rz_max(new_first, old_last), new_last);
}

RZ_EXPORT int __sanitizer_verify_contiguous_container(uintptr_t begin, uintptr_t middle,
                                                      uintptr_t end) {
  size_t valid = rz_mode_valid_prefix(begin, end - begin);
  bool shares_last_granule = middle >= rz_align_down(end, RZ_GRANULE) && valid == end - begin;
  return !rz_options.detect_container_overflow || valid == middle - begin || shares_last_granule;
}

// clang calls these around the count that new[] stores before its elements.
RZ_EXPORT void __asan_poison_cxx_array_cookie(uintptr_t cookie) {
  struct rz_block block = rz_block_at(cookie);
  if (block.state && block.header->family == RZ_FAMILY_NEW_ARRAY) // and not from the program's pool
    poison(cookie, cookie + sizeof(size_t), RZ_POISON_COOKIE);
}

// After a first delete[] there are no elements to destroy, and the second is a double free.
RZ_EXPORT size_t __asan_load_cxx_array_cookie(const size_t *cookie) {
  return rz_mode_maybe_freed((uintptr_t)cookie) ? 0 : *cookie;
}
