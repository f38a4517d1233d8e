// Records the heap's own findings.
#include "heap/refusals.h"

#include "findings/finding.h"
#include "heap/limits.h"

#include <errno.h>

static void refuse_request(const char *kind, const char *message, struct rz_request request) {
  if (rz_options.allocator_may_return_null || !rz_finding_begin(kind))
    return;
  rz_record_text("via", request.via);
  rz_record_number("size", request.size);
  if (message)
    rz_record_text("message", message);
  rz_finding_end();
}

RZ_COLD void rz_refuse_size(struct rz_request request) {
  if (rz_is_over_soft_limit)
    refuse_request("memory-limit-exceeded",
                   "an allocation while more is resident than soft_rss_limit_mb", request);
  else
    refuse_request("allocation-too-big", NULL, request);
  errno = ENOMEM;
}

RZ_COLD bool rz_refuse_alignment(struct rz_request request) {
  refuse_request("invalid-allocation-alignment",
                 "an allocation with an alignment that its function does not allow", request);
  return rz_options.allocator_may_return_null != RZ_UNSET;
}

RZ_COLD void rz_report_bad_free(const char *kind, uintptr_t address, struct rz_request request) {
  if (!rz_finding_begin(kind))
    return;
  rz_record_text("access", "free");
  rz_record_text("via", request.via);
  rz_record_address("address", address);
  if (request.size)
    rz_record_number("size", request.size);
  if (request.alignment)
    rz_record_number("alignment", request.alignment);
  rz_ask_describes(address);
  rz_finding_end();
}

RZ_COLD void rz_report_bad_size_query(const char *via, uintptr_t address) {
  if (!rz_finding_begin("invalid-size-query"))
    return;
  rz_record_text("via", via);
  rz_record_text("message", "the size is asked of what is not the start of a live heap block");
  rz_record_address("address", address);
  rz_ask_describes(address);
  rz_finding_end();
}
