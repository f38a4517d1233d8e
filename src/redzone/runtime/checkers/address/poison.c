// Poisoning by the program, through <sanitizer/asan_interface.h> and its kin. Checked code sees
// __has_feature(address_sanitizer), so allocators and containers call these.
#include "base/options.h"
#include "base/real.h"
#include "checkers/address/thread.h"
#include "findings/finding.h"
#include "heap/block.h"
#include "process/start.h"
#include "process/thread.h"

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

atomic_bool rz_has_poisoned_outside_heap;

// A granule's valid bytes must be its first ones, so bytes before valid ones stay valid.
static void poison(uintptr_t begin, uintptr_t end, enum rz_poison why) {
  uintptr_t first = rz_align_down(begin, RZ_GRANULE);
  uintptr_t last = rz_align_down(end, RZ_GRANULE);
  if (last != end && valid_bytes(last) && valid_bytes(last) <= end - last)
    last += RZ_GRANULE;
  if (begin >= end || first == last)
    return;
  if (!rz_in_heap(begin) && !RZ_LOAD(rz_has_poisoned_outside_heap))
    RZ_STORE(rz_has_poisoned_outside_heap, true);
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
  if (rz_options.allow_user_poisoning)
    poison(begin, begin + size, RZ_POISON_USER);
}

RZ_EXPORT void __asan_unpoison_memory_region(uintptr_t begin, size_t size) {
  if (rz_options.allow_user_poisoning)
    unpoison(begin, begin + size);
}

bool address_answer_is_poisoned_by_program(uintptr_t address) {
  return *rz_shadow(address) == RZ_POISON_USER || *rz_shadow(address) == RZ_POISON_CONTAINER;
}

RZ_EXPORT int __asan_address_is_poisoned(uintptr_t address) {
  return rz_ask_valid_prefix(address, 1) == 0;
}

RZ_EXPORT uintptr_t __asan_region_is_poisoned(uintptr_t begin, size_t size) {
  size_t valid = rz_ask_valid_prefix(begin, size);
  return valid < size ? begin + valid : 0;
}

static bool is_part_of(struct rz_range part, uintptr_t begin, uintptr_t end) {
  if (RZ_LIKELY(begin <= part.begin && part.begin <= part.end && part.end <= end))
    return true;
  rz_report_misuse("bad parameters to a container's annotation: its elements leave its storage");
  return false;
}

// The elements lie in [begin, new_middle), and lay in [begin, old_middle).
RZ_EXPORT void __sanitizer_annotate_contiguous_container(uintptr_t begin, uintptr_t end,
                                                         uintptr_t old_middle,
                                                         uintptr_t new_middle) {
  if (!rz_options.detect_container_overflow ||
      !is_part_of((struct rz_range){old_middle, old_middle}, begin, end) ||
      !is_part_of((struct rz_range){new_middle, new_middle}, begin, end))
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
  if (!rz_options.detect_container_overflow ||
      !is_part_of((struct rz_range){old_first, old_last}, begin, end) ||
      !is_part_of((struct rz_range){new_first, new_last}, begin, end))
    return;
  uintptr_t old_begin = rz_max(rz_align_down(old_first, RZ_GRANULE), begin);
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

// The first byte whose state is wrong for elements in [first, last), or 0. Bytes that share a
// granule with an element after them, or with what follows the storage, cannot be poisoned.
RZ_EXPORT uintptr_t __sanitizer_double_ended_contiguous_container_find_bad_address(uintptr_t begin,
                                                                                   uintptr_t first,
                                                                                   uintptr_t last,
                                                                                   uintptr_t end) {
  if (!rz_options.detect_container_overflow)
    return 0;
  if (end % RZ_GRANULE && !__asan_address_is_poisoned(end))
    end = rz_align_down(end, RZ_GRANULE);
  uintptr_t first_valid = first == last ? first : rz_align_down(first, RZ_GRANULE);
  for (uintptr_t at = begin; at < first_valid && at < end; at = rz_align_up(at + 1, RZ_GRANULE))
    if (!__asan_address_is_poisoned(at))
      return at;
  uintptr_t valid = rz_max(first_valid, begin);
  uintptr_t poisoned = __asan_region_is_poisoned(valid, last - valid);
  for (uintptr_t at = last; at < end && !poisoned; at = rz_align_up(at + 1, RZ_GRANULE))
    if (!__asan_address_is_poisoned(at))
      return at;
  return poisoned;
}

RZ_EXPORT int __sanitizer_verify_double_ended_contiguous_container(uintptr_t begin, uintptr_t first,
                                                                   uintptr_t last, uintptr_t end) {
  return !__sanitizer_double_ended_contiguous_container_find_bad_address(begin, first, last, end);
}

RZ_EXPORT uintptr_t __sanitizer_contiguous_container_find_bad_address(uintptr_t begin,
                                                                      uintptr_t middle,
                                                                      uintptr_t end) {
  return __sanitizer_double_ended_contiguous_container_find_bad_address(begin, begin, middle, end);
}

RZ_EXPORT int __sanitizer_verify_contiguous_container(uintptr_t begin, uintptr_t middle,
                                                      uintptr_t end) {
  return !__sanitizer_contiguous_container_find_bad_address(begin, middle, end);
}

// For a container whose bytes have been moved. The two ranges may overlap.
RZ_EXPORT void __sanitizer_copy_contiguous_container_annotations(uintptr_t from, uintptr_t from_end,
                                                                 uintptr_t to, uintptr_t to_end) {
  if (!rz_options.detect_container_overflow || from == to || from == from_end)
    return;
  uintptr_t low = rz_align_down(to, RZ_GRANULE);
  size_t granules = (rz_align_up(to_end, RZ_GRANULE) - low) / RZ_GRANULE;
  for (size_t i = 0; i < granules; i++) {
    uintptr_t granule = low + (to < from ? i : granules - 1 - i) * RZ_GRANULE;
    uintptr_t begin = rz_max(granule, to);
    uintptr_t end = rz_min(granule + RZ_GRANULE, to_end);
    uintptr_t valid_end = end;
    while (valid_end > begin && __asan_address_is_poisoned(valid_end - 1 - to + from))
      valid_end--;
    unpoison(begin, valid_end);
    poison(valid_end, end, RZ_POISON_CONTAINER);
  }
}

// clang calls these around the count that new[] stores before its elements.
RZ_EXPORT void __asan_poison_cxx_array_cookie(uintptr_t cookie) {
  if (!rz_options.poison_array_cookie)
    return;
  struct rz_block block = rz_block_at(cookie);
  if (block.state && block.header->family == RZ_FAMILY_NEW_ARRAY) // and not from the program's pool
    poison(cookie, cookie + sizeof(size_t), RZ_POISON_COOKIE);
}

// In place of that, under -fsanitize-address-poison-custom-array-cookie.
RZ_EXPORT void __redzone_poison_any_cookie(uintptr_t cookie) {
  poison(cookie, cookie + sizeof(size_t), RZ_POISON_COOKIE);
}

// Under -fsanitize-address-field-padding, constructors and destructors call these.
RZ_EXPORT void __asan_poison_intra_object_redzone(uintptr_t begin, size_t size) {
  poison(begin, begin + size, RZ_POISON_FIELD_PADDING);
}

RZ_EXPORT void __asan_unpoison_intra_object_redzone(uintptr_t begin, size_t size) {
  unpoison(begin, begin + size);
}

// After a first delete[] there are no elements to destroy, and the second is a double free.
RZ_EXPORT size_t __asan_load_cxx_array_cookie(const size_t *cookie) {
  return rz_shadow_is_freed((uintptr_t)cookie) ? 0 : *cookie;
}
