// The parts of effects that are not worth inlining.
#include "findings/finding.h"
#include "libc_table.h"

#include <wchar.h>

RZ_THREAD_LOCAL size_t __redzone_nonblocking;

RZ_COLD void rz_libc_report_overlap(const char *via, struct rz_range a, struct rz_range b) {
  if (rz_libc_has_exemptions && rz_libc_is_exempt(via))
    return;
  a = (struct rz_range){rz_ask_address_of(a.begin), rz_ask_address_of(a.end)};
  b = (struct rz_range){rz_ask_address_of(b.begin), rz_ask_address_of(b.end)};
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
  rz_ask_describes(a.begin);
  rz_finding_end();
}

RZ_NOINLINE size_t rz_bytes_compared(const char *a, const char *b, size_t size) {
  size_t same = 0;
  while (same < size && a[same] == b[same])
    same++;
  return same + (same < size);
}

RZ_NOINLINE void rz_libc_whole_string(const char *via, const void *text, size_t limit,
                                      size_t unit) {
  rz_libc_string(via, text, limit, unit);
}

size_t rz_wide_length(const void *text, size_t limit) {
  size_t length = 0;
  while (length < limit && ((const wchar_t *)text)[length])
    length++;
  return length;
}

#if RZ_FINDS_BAD_ACCESSES
size_t rz_formatted_size(const char *format, va_list list) {
  int saved_errno = errno;
  int length = RZ_WITH_COPY_OF_LIST(RZ_REAL(vsnprintf)(NULL, 0, format, copy));
  errno = saved_errno;
  return length < 0 ? 0 : length + 1U;
}
#endif
