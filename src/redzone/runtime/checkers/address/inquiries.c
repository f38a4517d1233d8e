// What a debugger or a crash handler may ask through <sanitizer/asan_interface.h>: about the last
// finding, about an address, and about the heap.
#include "checkers/address/check.h"
#include "findings/finding.h"
#include "findings/hooks.h"
#include "findings/locate.h"
#include "findings/output.h"
#include "findings/plain.h"
#include "findings/symbols.h"
#include "findings/text.h"
#include "heap/block.h"
#include "heap/statistics.h"

#include <unwind.h>

static struct last_finding {
  const char *kind; // null if there has been none
  uintptr_t pc, address;
  size_t size;
  bool is_write;
} last_finding;

void address_on_finding(const struct rz_field *record) {
  if (rz_field(record, "check")) // UBSan's
    return;
  uintptr_t call = *rz_field(record, "stack")->calls;
  last_finding = (struct last_finding){
      .kind = rz_clangs_name_for(rz_field_text(record, "error")),
      .pc = call ? call + 1 : 0,
      .address = rz_field_number(record, "first_invalid") ?: rz_field_number(record, "address"),
      .size = rz_field_number(record, "size"),
      .is_write = rz_text_equals(rz_field_text(record, "access"), "write"),
  };
  __asan_report_error(last_finding.pc, NULL, NULL, last_finding.address, last_finding.is_write,
                      last_finding.size);
}

RZ_EXPORT int __asan_report_present(void) { return last_finding.kind != NULL; }
RZ_EXPORT const char *__asan_get_report_description(void) { return last_finding.kind ?: ""; }
RZ_EXPORT uintptr_t __asan_get_report_pc(void) { return last_finding.pc; }
RZ_EXPORT uintptr_t __asan_get_report_address(void) { return last_finding.address; }
RZ_EXPORT int __asan_get_report_access_type(void) { return last_finding.is_write; }
RZ_EXPORT size_t __asan_get_report_access_size(void) { return last_finding.size; }

struct frame_registers {
  uintptr_t sp, fp;
};

static _Unwind_Reason_Code read_frame_of_finding(struct _Unwind_Context *context, void *argument) {
  int interrupted = 0;
  uintptr_t pc = _Unwind_GetIPInfo(context, &interrupted);
  if (!pc || pc + (interrupted != 0) != last_finding.pc)
    return _URC_NO_REASON;
  *(struct frame_registers *)argument = (struct frame_registers){
      _Unwind_GetCFA(context), _Unwind_GetGR(context, RZ_DWARF_FRAME_POINTER)};
  return _URC_END_OF_STACK;
}

// Zeros once that frame has gone. Unwinding when asked spares every other finding the cost.
static struct frame_registers registers_of_finding(void) {
  struct frame_registers registers = {0};
  _Unwind_Backtrace(read_frame_of_finding, &registers);
  return registers;
}

RZ_EXPORT uintptr_t __asan_get_report_sp(void) { return registers_of_finding().sp; }
RZ_EXPORT uintptr_t __asan_get_report_bp(void) { return registers_of_finding().fp; }

RZ_EXPORT void __asan_set_error_report_callback(void (*callback)(const char *report)) {
  rz_report_callback = callback;
}

RZ_EXPORT void __asan_describe_address(uintptr_t address) {
  RZ_INQUIRY;
  rz_record_address("address", address);
  rz_ask_describes(address);
  rz_output_begin(rz_report_fd, false);
  if (rz_field(rz_record_current(), "region"))
    rz_plain_object(rz_record_current());
  else
    rz_output("0x%012lx is in no block or variable that redzone knows.\n", address);
  rz_output_flush();
}

RZ_EXPORT const char *__asan_locate_address(uintptr_t address, char *name, size_t room,
                                            uintptr_t *begin, size_t *size) {
  return rz_locate(address, name, room, begin, size) ?: "heap-invalid"; // ASan's word for all else
}

static size_t copy_block_trace(uintptr_t address, bool of_free, uintptr_t *pcs, size_t room,
                               int *thread) {
  struct rz_block block = rz_in_heap(address) ? rz_block_near(address) : (struct rz_block){0};
  if (!block.state || (of_free && *block.state == RZ_SLOT_LIVE))
    return 0;
  if (thread)
    *thread = of_free ? block.header->freeing_thread : block.header->allocating_thread;
  struct rz_trace trace = rz_trace_get(of_free ? block.header->freed : block.header->allocated);
  size_t count = pcs ? rz_min(trace.depth, room) : 0;
  for (size_t i = 0; i < count; i++)
    pcs[i] = trace.pcs[i] - 1; // inside the call
  return count;
}

RZ_EXPORT size_t __asan_get_alloc_stack(uintptr_t address, uintptr_t *pcs, size_t room,
                                        int *thread) {
  return copy_block_trace(address, false, pcs, room, thread);
}

RZ_EXPORT size_t __asan_get_free_stack(uintptr_t address, uintptr_t *pcs, size_t room,
                                       int *thread) {
  return copy_block_trace(address, true, pcs, room, thread);
}

// For a pool that hands a block out again, so that reports name its latest user.
RZ_EXPORT int __asan_update_allocation_context(uintptr_t address) {
  struct rz_block block = rz_block_at(address);
  struct rz_thread *thread = rz_thread_current();
  if (!thread || !block.state || *block.state != RZ_SLOT_LIVE ||
      address - block.begin >= rz_max(block.size, 1))
    return false;
  block.header->allocated = rz_thread_trace(thread, __builtin_frame_address(0));
  block.header->allocating_thread = thread->short_id;
  return true;
}

RZ_EXPORT void __asan_print_accumulated_stats(void) { rz_heap_print_totals(); }
