#include "core/trace.h"

#include "core/options.h"
#include "core/system.h"

#include <unwind.h>

struct call_frame {
  const struct call_frame *caller;
  uintptr_t return_address;
};

// Traces are told apart by their 64-bit hash alone, which saves a second walk to compare them.
struct stored_trace {
  uint64_t hash;
  rz_trace_id next; // in its bucket
  uint32_t depth;
  uintptr_t pcs[];
};

// An id is an index into `trace_words`.
enum { TRACE_WORDS = 1 << 30, BUCKET_BITS = 16 };
static uint64_t *trace_words;
static atomic_size_t trace_words_used = 1;
static _Atomic rz_trace_id *trace_buckets;

void rz_traces_init(void) {
  trace_words = rz_private_memory(TRACE_WORDS * sizeof *trace_words);
  trace_buckets = rz_private_memory(sizeof *trace_buckets << BUCKET_BITS);
}

RZ_INLINE struct stored_trace *stored_trace(rz_trace_id id) {
  return (struct stored_trace *)&trace_words[id];
}

// Code without frame pointers leaves any value in the register, so trust only a step up the stack.
RZ_INLINE bool has_caller(const struct call_frame *frame, uintptr_t limit) {
  return frame->caller > frame && (uintptr_t)frame->caller <= limit - sizeof *frame;
}

// Two threads may both add one trace, which is harmless.
static RZ_NOINLINE rz_trace_id store_trace(const struct call_frame *frame, size_t depth,
                                           uint64_t hash, _Atomic rz_trace_id *bucket) {
  size_t words = sizeof(struct stored_trace) / sizeof *trace_words + depth;
  size_t id = atomic_fetch_add(&trace_words_used, words);
  if (id + words > TRACE_WORDS)
    return 0;
  struct stored_trace *trace = stored_trace(id);
  trace->hash = hash;
  trace->depth = depth;
  for (size_t i = 0; i < depth; i++, frame = frame->caller)
    trace->pcs[i] = frame->return_address;
  trace->next = RZ_LOAD(*bucket);
  while (!atomic_compare_exchange_weak(bucket, &trace->next, id)) {
  }
  return id;
}

rz_trace_id rz_trace_capture(const void *first, uintptr_t limit) {
  size_t greatest = rz_options.malloc_context_size;
  size_t depth = 0;
  uint64_t hash = 0;
  for (const struct call_frame *frame = first; depth < greatest; frame = frame->caller) {
    hash = (__builtin_rotateleft64(hash, 29) ^ frame->return_address) * 0x9e3779b97f4a7c15;
    depth++;
    if (!has_caller(frame, limit))
      break;
  }
  _Atomic rz_trace_id *bucket = &trace_buckets[hash >> (64 - BUCKET_BITS)];
  for (rz_trace_id id = RZ_LOAD(*bucket); id; id = stored_trace(id)->next)
    if (RZ_LIKELY(stored_trace(id)->hash == hash))
      return id;
  return store_trace(first, depth, hash, bucket);
}

struct rz_trace rz_trace_get(rz_trace_id id) {
  if (!id || id >= rz_min(RZ_LOAD(trace_words_used), TRACE_WORDS) ||
      stored_trace(id)->depth > RZ_TRACE_LIMIT)
    return (struct rz_trace){NULL, 0};
  return (struct rz_trace){stored_trace(id)->pcs, stored_trace(id)->depth};
}

struct unwinding {
  uintptr_t *pcs;
  size_t depth;
};

static _Unwind_Reason_Code add_unwound_frame(struct _Unwind_Context *context, void *argument) {
  struct unwinding *unwinding = argument;
  int interrupted = 0;
  uintptr_t pc = _Unwind_GetIPInfo(context, &interrupted);
  // Adding one makes an interrupted instruction read like a call's return address.
  unwinding->pcs[unwinding->depth++] = pc + (interrupted != 0);
  return unwinding->depth < RZ_TRACE_LIMIT ? _URC_NO_REASON : _URC_END_OF_STACK;
}

struct rz_trace rz_trace_unwind(uintptr_t pcs[RZ_TRACE_LIMIT]) {
  struct unwinding unwinding = {pcs, 0};
  _Unwind_Backtrace(add_unwound_frame, &unwinding);
  return (struct rz_trace){pcs, unwinding.depth};
}

// The build puts all of the runtime's functions in this section.
extern const char __start_redzone_text[] __attribute__((visibility("hidden")));
extern const char __stop_redzone_text[] __attribute__((visibility("hidden")));

bool rz_is_runtime_code(uintptr_t pc) {
  return pc >= (uintptr_t)__start_redzone_text && pc < (uintptr_t)__stop_redzone_text;
}
