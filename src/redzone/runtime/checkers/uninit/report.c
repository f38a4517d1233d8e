#include "checkers/uninit/report.h"

#include "checkers/uninit/evidence.h"
#include "checkers/uninit/pointers.h"
#include "findings/finding.h"

RZ_THREAD_LOCAL unsigned rz_uninit_pauses;

static bool begin_use_finding_at(struct rz_trace stack, enum rz_use use, const char *via) {
  static const char *const names[] = {
      [RZ_USE_BRANCH] = "branch",     [RZ_USE_ADDRESS] = "address", [RZ_USE_SIZE] = "size",
      [RZ_USE_TARGET] = "target",     [RZ_USE_STATUS] = "status",   [RZ_USE_BYTES] = "bytes",
      [RZ_USE_ARGUMENT] = "argument",
  };
  if (!rz_options.report_umrs || !rz_finding_begin_at("use-of-uninitialized-value", stack, 0))
    return false;
  rz_record_text("use", names[use]);
  if (via)
    rz_record_text("via", via);
  return true;
}

static bool begin_use_finding(enum rz_use use, const char *via) {
  uintptr_t pcs[RZ_TRACE_LIMIT];
  return begin_use_finding_at(rz_trace_unwind(pcs), use, via);
}

static void record_origin(struct rz_origin origin) {
  if (origin.is_pointer)
    origin.address = rz_only_place_of(origin);
  rz_origin_record(origin);
  if (origin.pc) {
    rz_record_open("related", '[');
    rz_record_open(NULL, '{');
    rz_record_text("title", "the value was loaded");
    rz_record_trace("stack", (struct rz_trace){&origin.pc, 1});
    rz_record_close('}');
    rz_record_close(']');
  }
}

void rz_uninit_report_fault(const ucontext_t *context, struct rz_origin origin) {
  uintptr_t pcs[RZ_TRACE_LIMIT] = {0};
  if (!begin_use_finding_at(rz_trace_interrupted(context, pcs), RZ_USE_ADDRESS, NULL))
    return;
  record_origin(origin);
  rz_finding_end_fatally();
}

void rz_uninit_report_value(enum rz_use use, const char *via, struct rz_origin origin) {
  if (!begin_use_finding(use, via))
    return;
  if (origin.address)
    rz_record_address("address", origin.address);
  record_origin(origin);
  rz_finding_end();
}

static RZ_NOINLINE void report_unset_bytes(const char *via, uintptr_t begin, size_t size,
                                           size_t set) {
  if (rz_uninit_pauses || rz_is_reporting)
    return;
  struct rz_range unset = rz_uninit_first_unset(via, begin + set, size - set);
  if (!unset.end || !begin_use_finding(RZ_USE_BYTES, via))
    return;
  rz_record_text("access", "read");
  rz_record_address("address", begin);
  rz_record_number("size", size);
  rz_record_address("first_invalid", unset.begin);
  struct rz_origin origin;
  rz_origin_at(unset.begin, &origin);
  record_origin(origin);
  rz_finding_end();
}

RZ_ALWAYS_INLINE void rz_uninit_check_bytes(const char *via, uintptr_t begin, size_t size) {
  size_t set = rz_uninit_covers(begin, size) ? rz_uninit_set_prefix(begin, size) : size;
  if (RZ_UNLIKELY(set < size))
    report_unset_bytes(via, begin, size, set);
}
