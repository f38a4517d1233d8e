#include "libc/libc.h"

#include "findings/finding.h"

#include <wchar.h>

RZ_COLD void rz_libc_report_overlap(const char *via, struct rz_range a, struct rz_range b) {
  a = (struct rz_range){rz_untagged(a.begin), rz_untagged(a.end)};
  b = (struct rz_range){rz_untagged(b.begin), rz_untagged(b.end)};
  if (!rz_finding_begin("param-overlap"))
    return;
  rz_record_text("via", via);
  rz_record_text("access", "write");
  rz_record_address("address", a.begin);
  rz_record_number("size", a.end - a.begin);
  rz_record_open("source", '{');
  rz_record_address("address", b.begin);
  rz_record_number("size", b.end - b.begin);
  rz_record_close('}');
  rz_mode_describe(a.begin);
  rz_finding_end();
}

size_t rz_wide_length(const void *text, size_t limit) {
  size_t length = 0;
  while (length < limit && ((const wchar_t *)text)[length])
    length++;
  return length;
}
