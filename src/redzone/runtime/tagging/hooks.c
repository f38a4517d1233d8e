#include "core/mode.h"

#include "core/index.h"
#include "findings/record.h"
#include "tagging/blocks.h"

#include <time.h>

static RZ_NOINLINE uint64_t fresh_seed(void) {
  struct timespec now = {0};
  RZ_SYSCALL(clock_gettime, CLOCK_MONOTONIC, &now);
  return rz_hash(now.tv_nsec, RZ_SYSCALL(gettid));
}

__attribute__((always_inline)) rz_tag rz_random_tag(void) {
  static RZ_THREAD_LOCAL uint64_t state;
  state = RZ_LIKELY(state) ? rz_hash(state, 1) : fresh_seed();
  return 1 + ((state >> 32) * (RZ_TAGS - 1) >> 32);
}

void rz_mode_describe(uintptr_t address) {
  struct rz_block block = rz_block_near(address);
  if (block.state)
    rz_block_record(block);
  else
    rz_record_place_in_module("global", address);
}

void rz_mode_open_untouched(struct rz_range slot, struct rz_range block) {
  (void)slot, (void)block;
}
void rz_mode_thread_end(struct rz_thread *thread) { thread->mode.ended_count = 0; }
void rz_mode_forget(struct rz_range range) { (void)range; }
void rz_mode_lock(void) {}
void rz_mode_unlock(void) {}

// See shim/library.c.
RZ_EXPORT void RZ_LOAD_HOOK(const void *inside) { (void)inside; }
