#include "checkers/type/report.h"

#include "checkers/type/origins.h"
#include "findings/finding.h"

static rz_index reported_sites;

void rz_violations_init(void) { rz_index_init(&reported_sites); }

RZ_PRESERVE_ALL bool rz_violation_is_known(uintptr_t pc) {
  return rz_index_find(&reported_sites, rz_hash_of_pc(pc));
}

static void record_origin(struct rz_origin origin) {
  static const char *const titles[] = {
      [RZ_BY_WRITE] = "the memory got its type from a write",
      [RZ_BY_COPY] = "the memory got its type from a copy",
      [RZ_BY_DECLARATION] = "the memory got its type from a declaration",
  };
  rz_record_open("related", '[');
  rz_record_open(NULL, '{');
  rz_record_text("title", titles[origin.cause]);
  rz_record_trace("stack", (struct rz_trace){&origin.pc, 1});
  rz_record_close('}');
  rz_record_close(']');
}

RZ_COLD void rz_violation_report(struct rz_violation violation) {
  struct rz_origin origin = rz_origins[*rz_origin_at(violation.clash)];
  rz_index_add(&reported_sites, rz_hash_of_pc(violation.pc), true);
  if (rz_is_reporting) // by a callback of the program's
    return;
  uintptr_t pcs[RZ_TRACE_LIMIT];
  rz_finding_begin_anyway("type-aliasing-violation", rz_trace_unwind(pcs));
  rz_record_text("access", violation.is_write ? "write" : "read");
  rz_record_number("size", violation.type->size);
  rz_record_address("address", violation.address);
  rz_record_text("access_type", violation.type->name);
  rz_record_text("object_type", rz_type_in(violation.cell)->name);
  rz_record_address("first_invalid", violation.clash);
  if (origin.pc)
    record_origin(origin);
  rz_ask_describes(violation.clash);
  rz_finding_end();
}
