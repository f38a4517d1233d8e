#include "checkers/guard/report.h"

#include "base/options.h"
#include "findings/record.h"
#include "findings/reporter.h"

static _Atomic long reporting_pid, reported_pid; // a child of fork starts afresh

bool rz_is_recoverable(void) { return rz_options.recoverable || !rz_options.halt_on_error; }

// A later thread waits a little, so that it does not end the program under the first.
static bool is_first_finding(void) {
  enum { PATIENCE = 20000 };
  long pid = RZ_SYSCALL(getpid);
  if (atomic_exchange(&reporting_pid, pid) != pid)
    return true;
  for (unsigned tries = 0; tries < PATIENCE && reported_pid != pid; tries++)
    rz_back_off(tries);
  return false;
}

static void record_thread_number(const char *key, int number) {
  rz_record_open(key, '{');
  rz_record_number("id", number);
  rz_record_number("parent", 0);
  rz_record_close('}');
}

static void record_call_site(const char *stack_key, const char *thread_key,
                             const struct rz_call_site *site) {
  size_t depth = rz_min(site->depth, RZ_MOST_GUARD_FRAMES);
  rz_record_trace(stack_key, (struct rz_trace){site->pcs, depth});
  record_thread_number(thread_key, site->thread);
}

static bool is_freed(const struct rz_guarded *slot) {
  return slot->state == RZ_FREED || slot->state == RZ_RETIRED;
}

static void begin_record(const char *kind, struct rz_trace stack, const char *access,
                         uintptr_t address) {
  rz_record_begin(kind);
  record_thread_number("thread", rz_thread_number());
  rz_record_trace("stack", stack);
  rz_record_text("access", access);
  rz_record_address("address", address);
}

static void end_record(const struct rz_guarded *slot) {
  if (slot && slot->state != RZ_UNUSED) {
    rz_record_open("region", '{');
    rz_record_text("kind", "heap");
    rz_record_address("begin", slot->block.begin);
    rz_record_number("size", slot->block.end - slot->block.begin);
    rz_record_flag("freed", is_freed(slot));
    record_call_site("allocation_stack", "allocation_thread", &slot->allocation);
    if (is_freed(slot))
      record_call_site("free_stack", "free_thread", &slot->free);
    rz_record_close('}');
  }
  rz_record_end();
  rz_reporter_bypass();
  reported_pid = reporting_pid;
}

static void report_in_free(const char *kind, const struct rz_guarded *slot, const char *access,
                           uintptr_t address, const char *key, const char *text) {
  uintptr_t pcs[RZ_TRACE_LIMIT];
  if (is_first_finding()) {
    begin_record(kind, rz_trace_unwind(pcs), access, address);
    rz_record_text(key, text);
    end_record(slot);
  }
  if (!rz_is_recoverable())
    rz_guard_halt();
}

void rz_report_bad_free(const struct rz_guarded *slot, uintptr_t address) {
  const char *kind = address == slot->block.begin ? "double-free" : "invalid-free";
  report_in_free(kind, slot, "free", address, "via", "free");
}

void rz_report_damage(const struct rz_guarded *slot, uintptr_t address) {
  report_in_free("heap-buffer-overflow", slot, "write", address, "message",
                 "an earlier WRITE went outside a block, as a check of the bytes around it shows");
}

void rz_report_fault(uintptr_t address, const ucontext_t *context) {
  if (!is_first_finding())
    return;
  const struct rz_guarded *slot = rz_pool_slot_near(address);
  // libc's string functions read whole vectors, which may start a little before a block.
  size_t distance = rz_range_distance(slot->block, address);
  bool is_stale = !distance || (is_freed(slot) && distance <= 64);
  // A slot's earlier block may have been at its other end.
  bool is_reused = distance > RZ_LARGEST_GUARDED / 4;
  const char *kind = is_stale || is_reused ? "use-after-free" : "heap-buffer-overflow";
  uintptr_t pcs[RZ_TRACE_LIMIT] = {0};
  begin_record(kind, rz_trace_interrupted(context, pcs),
               rz_context_was_write(context) ? "write" : "read", address);
  end_record(is_reused ? NULL : slot);
}

void rz_guard_halt(void) {
  if (rz_options.exitcode != RZ_UNSET)
    rz_exit(rz_options.exitcode);
  uint64_t default_action[4] = {0};
  uint64_t segv = (uint64_t)1 << (SIGSEGV - 1);
  RZ_SYSCALL(rt_sigaction, SIGSEGV, default_action, NULL, sizeof segv);
  RZ_SYSCALL(rt_sigprocmask, SIG_UNBLOCK, &segv, NULL, sizeof segv);
  RZ_SYSCALL(tgkill, RZ_SYSCALL(getpid), RZ_SYSCALL(gettid), SIGSEGV);
  rz_exit(128 + SIGSEGV); // the first process of a container ignores its own signals
}
