#include "findings/locate.h"

#include "base/real.h"
#include "findings/finding.h"
#include "findings/symbols.h"

const char *rz_locate(uintptr_t address, char *name, size_t room, uintptr_t *begin, size_t *size) {
  RZ_INQUIRY;
  rz_ask_describes(address);
  const struct rz_field *region = rz_field(rz_record_current(), "region");
  if (name && room) {
    const char *known = rz_variable_name(rz_record_current());
    size_t length = rz_min(rz_strlen(known), room - 1);
    rz_memcpy(name, known, length);
    name[length] = 0;
  }
  if (begin)
    *begin = rz_field_number(region, "begin");
  if (size)
    *size = rz_field_number(region, "size");
  if (region)
    return rz_field_text(region, "kind");
  RZ_FOR_EACH_THREAD (thread) {
    if (RZ_LOAD(thread->state) == RZ_THREAD_RUNNING && rz_range_has(thread->stack, address))
      return "stack";
  }
  return rz_field(rz_record_current(), "global") ? "global" : NULL;
}
