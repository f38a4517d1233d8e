#include "core/mode.h"

#include "address/frames.h"
#include "address/globals.h"
#include "core/thread.h"
#include "findings/finding.h"
#include "heap/pinned.h"

const uint8_t rz_freed_slot_shadow[RZ_QUICK_SLOT / RZ_GRANULE] = {
    RZ_POISON_HEAP, RZ_POISON_HEAP, [2 ... RZ_QUICK_SLOT / RZ_GRANULE - 1] = RZ_POISON_FREED};
_Static_assert(RZ_SLOT_HEADER == sizeof(struct rz_header), "the shadow must know a slot's layout");

void rz_mode_init(void) { rz_shadow_init(); }
struct rz_range rz_mode_reserved(void) { return rz_shadow_range(); }

void rz_mode_thread_begin(struct rz_thread *thread) { rz_globals_thread_begin(thread); }

void rz_mode_thread_end(struct rz_thread *thread) {
  rz_frames_thread_end(thread);
  rz_globals_thread_end(thread);
}

void rz_mode_lock(void) { rz_lock(&rz_globals_lock); }
void rz_mode_unlock(void) { rz_unlock(&rz_globals_lock); }

void rz_mode_scan_thread(struct rz_thread *thread, struct rz_scanner *scanner) {
  rz_frames_scan(thread, scanner);
}

void rz_mode_open_untouched(struct rz_range slot, struct rz_range block) {
  rz_shadow_clear(block.begin, block.end - block.begin);
  rz_shadow_mark_end(block.begin, block.end - block.begin);
  rz_mode_close_heap((struct rz_range){slot.begin, block.begin});
  rz_mode_close_heap((struct rz_range){rz_align_up(block.end, RZ_GRANULE), slot.end});
}

void rz_mode_close_heap(struct rz_range range) {
  rz_shadow_poison(range.begin, range.end - range.begin, RZ_POISON_HEAP);
}

struct rz_range rz_mode_shadow_of(struct rz_range range) {
  return (struct rz_range){(uintptr_t)rz_shadow(range.begin), (uintptr_t)rz_shadow(range.end)};
}

bool rz_address_on_fault(const siginfo_t *info, const ucontext_t *context) {
  uintptr_t address = (uintptr_t)info->si_addr;
  if (info->si_signo != SIGSEGV || info->si_code != SEGV_ACCERR || !rz_pinned_unseal(address))
    return false;
  uintptr_t pcs[RZ_TRACE_LIMIT] = {0};
  if (rz_finding_begin_at("use-after-free", rz_trace_interrupted(context, pcs), 0)) {
    rz_record_text("access", rz_context_was_write(context) ? "write" : "read");
    rz_record_address("address", address);
    rz_mode_describe(address);
    rz_finding_end();
  }
  return true;
}

void rz_mode_forget(struct rz_range range) {
  struct rz_range shadow = rz_shadow_range();
  if (range.end <= shadow.begin || range.begin >= shadow.end)
    rz_shadow_clear(range.begin, range.end - range.begin);
}

uintptr_t rz_mode_fault_address(uintptr_t address) {
  uintptr_t checked = (address - RZ_SHADOW_OFFSET) * RZ_GRANULE;
  bool is_shadow_read =
      rz_range_has(rz_shadow_range(), address) || address >= RZ_ADDRESS_LIMIT / RZ_GRANULE;
  return is_shadow_read && !rz_has_shadow(checked) && !rz_has_shadow(address) ? checked : address;
}

// See shim/library.c. Constructors register a library's globals, so there is nothing to do here.
RZ_EXPORT void __redzone_load_address(const void *inside) { (void)inside; }
