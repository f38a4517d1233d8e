#include "process/trace.h"

#include "base/index.h"
#include "base/options.h"
#include "base/system.h"
#include "process/unwind_rules.h"

#include <unwind.h>

struct stored_trace {
  uint64_t depth;
  uintptr_t pcs[];
};

enum { TRACE_WORDS = 1 << 30 };
uint64_t *rz_trace_words;
static atomic_size_t trace_words_used = 1;
static rz_index traces_by_hash; // which saves a second walk

void rz_traces_init(void) {
  rz_trace_words = rz_private_memory(TRACE_WORDS * sizeof *rz_trace_words);
  rz_index_init(&traces_by_hash);
  rz_unwind_rules_init();
}

RZ_INLINE struct stored_trace *stored_trace(rz_trace_id id) {
  return (struct stored_trace *)&rz_trace_words[id];
}

// 0 if there is no more room.
static rz_trace_id new_trace(size_t depth) {
  size_t first = atomic_fetch_add(&trace_words_used, depth + 1);
  enum { KEPT_AT_ONCE = 1 << 17 };
  if (first == 1 || (first + depth) % KEPT_AT_ONCE <= depth)
    rz_keep_in_core((uintptr_t)rz_trace_words,
                    rz_min(rz_align_up(first + depth + 1, KEPT_AT_ONCE), TRACE_WORDS) *
                        sizeof first);
  return first + depth < TRACE_WORDS ? first : 0;
}

// Code without frame pointers leaves any value in the register. A true caller is further up.
static void append_linked_frames(struct stored_trace *trace, const struct rz_frame_link *frame,
                                 size_t count) {
  for (const struct rz_frame_link *callee = NULL; count-- && frame > callee;
       callee = frame, frame = frame->caller)
    trace->pcs[trace->depth++] = frame->pc;
}

struct hashed_frames {
  uint64_t hash;
  size_t depth;
};

enum { USUAL_DEPTH = 16 };

RZ_INLINE struct hashed_frames hash_linked_frames(uint64_t hash, const struct rz_frame_link *first,
                                                  uintptr_t limit, size_t greatest) {
  size_t readable = limit - sizeof(struct rz_frame_link) - (uintptr_t)first;
  size_t depth = 0;
#pragma clang loop unroll_count(USUAL_DEPTH)
  for (const struct rz_frame_link *frame = first;
       depth < greatest && (uintptr_t)frame - (uintptr_t)first <= readable;
       frame = frame->caller, depth++)
    hash = rz_hash(hash, frame->pc);
  return (struct hashed_frames){rz_hash_finish(hash), depth};
}

static RZ_NOINLINE rz_trace_id find_or_store_trace(const struct rz_frame_link *first,
                                                   uintptr_t limit) {
  struct hashed_frames frames = hash_linked_frames(0, first, limit, rz_options.malloc_context_size);
  rz_trace_id id = rz_index_find(&traces_by_hash, frames.hash);
  if (id)
    return id;
  id = new_trace(frames.depth);
  if (id) {
    append_linked_frames(stored_trace(id), first, frames.depth);
    rz_index_add(&traces_by_hash, frames.hash, id);
  }
  return id;
}

// A walk to a constant depth need not count, which saves a third of its instructions.
RZ_ALWAYS_INLINE rz_trace_id rz_trace_capture(const void *first, uintptr_t limit) {
  if (RZ_LIKELY(rz_options.malloc_context_size == USUAL_DEPTH)) {
    uint64_t hash = hash_linked_frames(0, first, limit, USUAL_DEPTH).hash;
    rz_trace_id id = rz_index_peek(&traces_by_hash, hash);
    if (RZ_LIKELY(id))
      return id;
  }
  return find_or_store_trace(first, limit);
}

// The walk from a library's frame to the first of the program's own.
struct library_walk {
  struct rz_unwind_state state;
  uint64_t hash;
  size_t depth;
  bool found_own_code;
};

// Writes the library's frames to `pcs`, unless that is null.
RZ_INLINE struct library_walk walk_library(const struct rz_frame_link *first, uintptr_t limit,
                                           size_t greatest, uintptr_t *pcs) {
  struct library_walk walk = {.state = rz_unwind_begin(first, limit)};
  while (walk.depth < greatest) {
    struct rz_unwind_rule rule = rz_unwind_rule_at(walk.state.pc);
    if (pcs)
      pcs[walk.depth] = walk.state.pc;
    walk.hash = rz_hash(walk.hash, walk.state.pc);
    walk.depth++;
    walk.found_own_code = rule.is_own_code && rz_options.fast_unwind_on_malloc;
    if (walk.found_own_code || !rz_unwind_step(&walk.state, rule))
      break;
  }
  return walk;
}

rz_trace_id rz_trace_to_own_code(const void *first, uintptr_t limit) {
  size_t context = rz_options.malloc_context_size;
  if (!context)
    return 0;
  // A program that we did not compile has no such code, and its deep stacks are not worth walking.
  enum { MOST_VAIN_WALKS = 4096 };
  static atomic_size_t vain_walks;
  bool is_worth =
      rz_options.fast_unwind_on_malloc && (rz_has_seen_own_code() || vain_walks < MOST_VAIN_WALKS);
  struct library_walk walk = walk_library(first, limit, is_worth ? RZ_TRACE_LIMIT : context, NULL);
  if (!walk.found_own_code && walk.depth > context) {
    vain_walks++;
    walk = walk_library(first, limit, context, NULL);
  }

  const struct rz_frame_link *rest = (const struct rz_frame_link *)walk.state.fp;
  bool goes_on = walk.found_own_code && rz_unwind_can_read(&walk.state, walk.state.fp) &&
                 rz_unwind_can_read(&walk.state, (uintptr_t)&rest->pc);
  size_t greatest = goes_on ? rz_min(context - 1, RZ_TRACE_LIMIT - walk.depth) : 0;
  struct hashed_frames callers = hash_linked_frames(walk.hash, rest, walk.state.limit, greatest);

  rz_trace_id id =
      rz_index_peek(&traces_by_hash, callers.hash) ?: rz_index_find(&traces_by_hash, callers.hash);
  if (id)
    return id;
  id = new_trace(walk.depth + callers.depth);
  if (id) {
    struct stored_trace *trace = stored_trace(id);
    trace->depth = walk_library(first, limit, walk.depth, trace->pcs).depth;
    append_linked_frames(trace, rest, callers.depth);
    rz_index_add(&traces_by_hash, callers.hash, id);
  }
  return id;
}

struct rz_trace rz_trace_get(rz_trace_id id) {
  if (!id || id >= rz_min(RZ_LOAD(trace_words_used), TRACE_WORDS) ||
      stored_trace(id)->depth > RZ_TRACE_LIMIT)
    return (struct rz_trace){NULL, 0};
  return (struct rz_trace){stored_trace(id)->pcs, stored_trace(id)->depth};
}

rz_trace_id rz_trace_after(rz_trace_id id) {
  size_t used = rz_min(RZ_LOAD(trace_words_used), TRACE_WORDS);
  for (id += rz_trace_get(id).depth + 1; id < used; id++)
    if (rz_trace_get(id).depth)
      return id;
  return 0;
}

struct unwinding {
  uintptr_t *pcs;
  size_t depth, limit;
};

static _Unwind_Reason_Code add_unwound_frame(struct _Unwind_Context *context, void *argument) {
  struct unwinding *unwinding = argument;
  int interrupted = 0;
  uintptr_t pc = _Unwind_GetIPInfo(context, &interrupted);
  // Adding one makes an interrupted instruction read like a call's return address.
  unwinding->pcs[unwinding->depth++] = pc + (interrupted != 0);
  return unwinding->depth < unwinding->limit ? _URC_NO_REASON : _URC_END_OF_STACK;
}

struct rz_trace rz_trace_unwind_up_to(uintptr_t *pcs, size_t limit) {
  struct unwinding unwinding = {pcs, 0, limit};
  _Unwind_Backtrace(add_unwound_frame, &unwinding);
  return (struct rz_trace){pcs, unwinding.depth};
}

static void unwind_into(void *pcs) { rz_trace_unwind(pcs); }

struct rz_trace rz_trace_interrupted(const ucontext_t *context, uintptr_t pcs[RZ_TRACE_LIMIT]) {
  rz_survive_faults(unwind_into, pcs); // the unwinder faults on a smashed stack
  uintptr_t first = rz_context_pc(context) + 1;
  for (size_t start = 0; start < RZ_TRACE_LIMIT; start++)
    if (pcs[start] == first) {
      size_t end = start;
      while (end < RZ_TRACE_LIMIT && pcs[end])
        end++;
      return (struct rz_trace){pcs + start, end - start};
    }
  pcs[0] = first;
  return (struct rz_trace){pcs, 1};
}
