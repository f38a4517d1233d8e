// Gives tags to the blocks of the heap.
#include "base/index.h"
#include "base/options.h"
#include "checkers/tags/storage.h"
#include "checkers/tags/thread.h"
#include "findings/record.h"
#include "heap/block.h"

#include <time.h>

static RZ_NOINLINE uint64_t fresh_seed(void) {
  struct timespec now = {0};
  RZ_SYSCALL(clock_gettime, CLOCK_MONOTONIC, &now);
  return rz_hash(now.tv_nsec, RZ_SYSCALL(gettid));
}

RZ_ALWAYS_INLINE rz_tag rz_random_tag(void) {
  static RZ_THREAD_LOCAL uint64_t state;
  state = RZ_LIKELY(state) ? rz_hash(state, 1) : fresh_seed();
  return 1 + ((state >> 32) * (RZ_TAGS - 1) >> 32);
}

bool tags_answer_describes(uintptr_t address) {
  struct rz_block block = rz_block_near(address);
  if (block.state)
    rz_block_record(block);
  else
    rz_record_place_in_module("global", address);
  return true;
}

RZ_ALWAYS_INLINE uintptr_t tags_answer_block_pointer(struct rz_header *header,
                                                     const struct rz_header *earlier, size_t size,
                                                     size_t stride, uintptr_t begin) {
  rz_tag before = rz_tag_at(begin - stride);
  rz_tag after = rz_tag_at(begin + stride);
  rz_tag tag = rz_random_tag();
  while (tag == earlier->tag || tag == before || tag == after)
    tag = rz_random_tag();
  header->earlier_tag = earlier->tag;
  header->tag = size > RZ_LARGEST_TAGGED ? 0 : tag;
  if (header->tag)
    rz_tags_set(begin, size, tag);
  return rz_with_tag(begin, header->tag);
}

RZ_ALWAYS_INLINE void tags_on_block_freed(const struct rz_header *header, struct rz_range slot,
                                          struct rz_range block) {
  if (header->tag)
    rz_tags_set(block.begin, rz_align_up(block.end - block.begin, RZ_TAG_GRANULE), 0);
}

RZ_ALWAYS_INLINE uintptr_t tags_answer_address_of(uintptr_t pointer) {
  return rz_untagged(pointer);
}

// A program may have stripped the tag from a pointer.
RZ_ALWAYS_INLINE bool tags_answer_is_meant_for(uintptr_t pointer, const struct rz_header *header) {
  return rz_tag_of(pointer) == header->tag || !rz_tag_of(pointer);
}

void tags_on_thread_end(struct rz_thread *thread) { rz_tags_thread(thread)->ended_count = 0; }

void tags_on_default_options(void) {
  RZ_TAKE_DEFAULT_OPTIONS(hwasan);
  RZ_TAKE_DEFAULT_SUPPRESSIONS(hwasan);
}

void tags_on_option_variables(char **environment) {
  rz_options_parse_variable(environment, "HWASAN_OPTIONS");
}
