#include "core/trace.h"

#include "core/options.h"
#include "core/system.h"

#include <unwind.h>

struct call_frame {
  const struct call_frame *caller;
  uintptr_t return_address;
};

struct stored_trace {
  uint64_t depth;
  uintptr_t pcs[];
};

// An id is an index into `trace_words`.
enum { TRACE_WORDS = 1 << 30 };
static uint64_t *trace_words;
static atomic_size_t trace_words_used = 1;

// Finds a trace by its hash alone, which saves a second walk. The hash's top bits pick an entry,
// and that holds 32 more of them beside the id, so a look-up touches one cache line. A table that
// fills up is replaced by a larger, empty one: storing a trace twice does no harm.
struct trace_table {
  unsigned shift;
  atomic_size_t room;
  _Atomic uint64_t entries[];
};
enum { FIRST_TABLE_BITS = 12, TABLE_PROBES = 16 };
static _Atomic(struct trace_table *) trace_table;

static void replace_trace_table(unsigned bits) {
  size_t count = (size_t)1 << bits;
  struct trace_table *table =
      rz_private_memory(sizeof *table + (count + TABLE_PROBES) * sizeof *table->entries);
  table->shift = 64 - bits;
  table->room = count / 3;
  RZ_STORE(trace_table, table);
}

void rz_traces_init(void) {
  trace_words = rz_private_memory(TRACE_WORDS * sizeof *trace_words);
  replace_trace_table(FIRST_TABLE_BITS);
}

RZ_INLINE struct stored_trace *stored_trace(rz_trace_id id) {
  return (struct stored_trace *)&trace_words[id];
}

RZ_INLINE uint64_t table_entry(uint64_t hash, rz_trace_id id) { return hash << 32 | id; }

static rz_trace_id store_trace(const struct call_frame *frame, size_t depth) {
  size_t id = atomic_fetch_add(&trace_words_used, depth + 1);
  if (id + depth >= TRACE_WORDS)
    return 0;
  struct stored_trace *trace = stored_trace(id);
  // Code without frame pointers leaves any value in the register. A true caller is further up.
  for (const struct call_frame *callee = NULL; trace->depth < depth && frame > callee;
       callee = frame, frame = frame->caller)
    trace->pcs[trace->depth++] = frame->return_address;
  return id;
}

static RZ_NOINLINE rz_trace_id find_or_store_trace(struct trace_table *table, uint64_t hash,
                                                   const struct call_frame *frame, size_t depth) {
  _Atomic uint64_t *entry = &table->entries[hash >> table->shift];
  for (int probes = 1; probes < TABLE_PROBES && *entry; probes++, entry++)
    if (*entry == table_entry(hash, *entry))
      return *entry;
  rz_trace_id id = store_trace(frame, depth);
  RZ_STORE(*entry, table_entry(hash, id));
  if (id && atomic_fetch_sub(&table->room, 1) == 1)
    replace_trace_table(64 - table->shift + 1);
  return id;
}

__attribute__((always_inline)) rz_trace_id rz_trace_capture(const void *first, uintptr_t limit) {
  const uint64_t multiplier = 0x9e3779b97f4a7c15;
  size_t greatest = rz_options.malloc_context_size;
  size_t readable = limit - sizeof(struct call_frame) - (uintptr_t)first;
  size_t depth = 0;
  uint64_t hash = 0;
  for (const struct call_frame *frame = first;
       depth < greatest && (uintptr_t)frame - (uintptr_t)first <= readable;
       frame = frame->caller, depth++)
    hash = (hash + frame->return_address) * multiplier;
  hash ^= hash >> 24 & UINT32_MAX;
  struct trace_table *table = RZ_LOAD(trace_table);
  uint64_t entry = RZ_LOAD(table->entries[hash >> table->shift]);
  if (RZ_LIKELY(entry == table_entry(hash, entry)))
    return entry;
  return find_or_store_trace(table, hash, first, depth);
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
