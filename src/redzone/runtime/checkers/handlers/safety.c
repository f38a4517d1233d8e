// Finds signal handlers that could harm the code which they interrupt: by a call that is not
// async-signal-safe, or by changing errno.
#include "findings/finding.h"

#include <errno.h>

// Where a signal may have struck.
enum reach {
  REACHES_NOTHING,  // at a fault, or in a wait such as sigsuspend, which alone lets it in
  REACHES_ITS_CALL, // by which the thread sent it to itself, as a test of the handler would
  REACHES_ANYTHING,
};

static RZ_THREAD_LOCAL int signal_being_sent;

// Of the innermost handler. A jump out of that leaves it set.
static RZ_THREAD_LOCAL struct running_handler {
  enum reach reach;
  int number;
  uintptr_t address;
} running_handler;
static RZ_THREAD_LOCAL uintptr_t handlers_return_address;

void handlers_on_signal_sending(int number) { signal_being_sent = number; }

static enum reach reach_of(const struct rz_delivery *delivery) {
  bool is_blocked_otherwise = delivery->context->uc_sigmask.__val[0] >> (delivery->number - 1) & 1;
  if (delivery->is_fault || is_blocked_otherwise || !rz_options.report_signal_unsafe)
    return REACHES_NOTHING;
  return delivery->number == signal_being_sent ? REACHES_ITS_CALL : REACHES_ANYTHING;
}

void handlers_on_handler_begin(struct rz_delivery *delivery) {
  delivery->notes[0] = (uintptr_t)running_handler.number << 8 | running_handler.reach;
  delivery->notes[1] = errno;
  delivery->notes[2] = running_handler.address;
  running_handler =
      (struct running_handler){reach_of(delivery), delivery->number, (uintptr_t)delivery->handler};
  handlers_return_address = delivery->return_address;
}

// The program's author cannot mend a library's own handler, such as that of D's collector.
static bool has_checked_frame(struct rz_trace stack) {
  for (size_t i = 0; i < stack.depth; i++)
    if (!rz_is_runtime_code(stack.pcs[i]) && !rz_ask_is_unchecked_library(stack.pcs[i]))
      return true;
  return false;
}

static RZ_COLD void report_spoilt_errno(const struct rz_delivery *delivery) {
  uintptr_t handler = (uintptr_t)delivery->handler + 1; // to read like a return address
  RZ_UNDISTURBED {
    struct rz_trace stack = {&handler, 1};
    if (!has_checked_frame(stack) || !rz_finding_begin_at("signal-handler-spoils-errno", stack, 0))
      continue;
    uintptr_t pcs[RZ_TRACE_LIMIT] = {0};
    rz_record_text("message", "a signal handler returns with errno changed");
    rz_record_number("handled_signal", delivery->number);
    rz_record_open("related", '[');
    rz_record_open(NULL, '{');
    rz_record_text("title", "the thread was interrupted");
    rz_record_trace("stack", rz_trace_interrupted(delivery->context, pcs));
    rz_record_close('}');
    rz_record_close(']');
    rz_finding_end();
  }
}

// After SIGTERM a program is on its way out.
void handlers_on_handler_end(struct rz_delivery *delivery) {
  bool could_matter = reach_of(delivery) == REACHES_ANYTHING && delivery->number != SIGTERM;
  running_handler = (struct running_handler){delivery->notes[0] & 0xff, delivery->notes[0] >> 8,
                                             delivery->notes[2]};
  if (could_matter && errno != (int)delivery->notes[1])
    report_spoilt_errno(delivery);
}

static RZ_COLD void report_unsafe_call(const char *via) {
  uintptr_t pcs[RZ_TRACE_LIMIT];
  RZ_UNDISTURBED {
    struct rz_trace stack = rz_trace_unwind(pcs);
    size_t depth = 0;
    while (depth < stack.depth && stack.pcs[depth] != handlers_return_address)
      depth++;
    if (depth == stack.depth) {
      running_handler.reach = REACHES_NOTHING;
      continue;
    }
    // The code that was interrupted differs each time, and is no part of the bug.
    stack.depth = depth;
    if (!has_checked_frame(stack)) // the handler may have left by a tail call
      pcs[stack.depth++] = running_handler.address + 1;
    if (!has_checked_frame(stack) || !rz_finding_begin_at("signal-unsafe-call", stack, 0))
      continue;
    rz_record_text("message", via ? "a signal handler makes a call that is not async-signal-safe"
                                  : "a signal handler allocates memory");
    if (via)
      rz_record_text("via", via);
    rz_record_number("handled_signal", running_handler.number);
    rz_finding_end();
  }
}

RZ_ALWAYS_INLINE void handlers_on_block_allocated(uintptr_t slot, size_t slot_size, uintptr_t begin,
                                                  size_t size) {
  if (RZ_UNLIKELY(running_handler.reach))
    report_unsafe_call(NULL);
}

void handlers_on_untouched_block_allocated(struct rz_range slot, struct rz_range block) {
  if (running_handler.reach)
    report_unsafe_call(NULL);
}

RZ_ALWAYS_INLINE void handlers_on_block_freeing(const char *via, struct rz_range block,
                                                uint32_t trace) {
  if (RZ_UNLIKELY(running_handler.reach))
    report_unsafe_call(via);
}

// A careful handler may use a lock that the code which it interrupts never holds, as profilers do.
// If it is wrong, that shows as a double lock. What these allocate is found all the same.
static bool can_be_made_safe(const char *via) {
  static const char *const prefixes[] = {"pthread_", "mtx_",      "cnd_",   "call_once",
                                         "qsort",    "backtrace", "dladdr", "dl_iterate_phdr"};
  for (size_t i = 0; i < RZ_COUNT(prefixes); i++)
    if (rz_has_prefix(via, prefixes[i]))
      return true;
  return false;
}

static RZ_COLD void check_call_in_handler(const char *via) {
  if (!can_be_made_safe(via))
    report_unsafe_call(via);
}

RZ_ALWAYS_INLINE void handlers_on_signal_unsafe_call(const char *via) {
  if (RZ_UNLIKELY(running_handler.reach == REACHES_ANYTHING))
    check_call_in_handler(via);
}
