// Checks an access against the history, and adds it. Callers are between rz_enter and rz_leave,
// which reports what was found.
#pragma once

#include "checkers/race/sites.h"
#include "checkers/race/thread_state.h"
#include "process/contexts.h"
#include "process/locks.h"

struct rz_access {
  struct rz_range range;
  enum rz_kind kind;
  struct rz_site site;
  const struct rz_frame_link *frame; // where the site's callers are to be found, unless it has them
  uint64_t site_key;                 // 0 unless an inline test has given it one
};

void rz_access_record(rz_thread_state *self, struct rz_access *access);

// The same for `count` accesses like it, each `stride` after the last.
void rz_access_record_each(rz_thread_state *self, struct rz_access *access, size_t count,
                           ptrdiff_t stride);

// Only check it: for an access that nothing can follow, or that a later one will stand for.
void rz_access_check(rz_thread_state *self, struct rz_access *access);

RZ_PRESERVE_ALL uint32_t rz_access_site_slowly(struct rz_access *access, uint64_t key);

RZ_INLINE uint64_t rz_access_site_key(struct rz_access *access) {
  while (access->frame && rz_is_runtime_code(access->frame->pc) &&
         access->frame->caller > access->frame)
    access->frame = access->frame->caller;
  uint64_t stack = access->frame ? rz_context_at(access->frame->pc) : access->site.callers;
  uint64_t place = access->site.pc + (uintptr_t)access->site.via * 3;
  return rz_hash_finish(rz_hash(rz_hash(stack, place), access->site.size)) + rz_held_locks_hash;
}

RZ_INLINE uint32_t rz_access_site(struct rz_access *access) {
  uint64_t key = access->site_key ?: rz_access_site_key(access);
  return rz_site_cached(key) ?: rz_access_site_slowly(access, key);
}

// An access that an exported function, whose frame is `frame`, makes for its caller.
RZ_INLINE struct rz_access rz_access_from(const void *frame, const char *via, uintptr_t begin,
                                          size_t size, enum rz_kind kind) {
  return (struct rz_access){
      {begin, begin + size}, kind, {.via = via, .size = via ? 0 : size}, .frame = frame};
}

// Keep a race for rz_leave, unless it is known.
RZ_PRESERVE_ALL void rz_race_found(rz_thread_state *self, const struct rz_race *race);

// Whether it lies in a block that has been freed. The heap knows, and a cell only says when to ask.
RZ_PRESERVE_ALL bool rz_is_freed(uintptr_t address);
