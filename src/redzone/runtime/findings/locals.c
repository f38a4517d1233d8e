#include "findings/locals.h"

#include "base/real.h"
#include "findings/record.h"

bool rz_is_local(const struct rz_local *local) {
  struct rz_local copy;
  return rz_read_memory(&copy, (uintptr_t)local, sizeof copy) == sizeof copy &&
         copy.magic == RZ_LOCAL_MAGIC;
}

void rz_local_record(const struct rz_local *local, uintptr_t begin, size_t size) {
  rz_record_open("region", '{');
  rz_record_text("kind", "stack");
  rz_record_address("begin", begin);
  rz_record_number("size", size);
  if (local)
    rz_record_text("name", local->names);
  if (local && local->line) {
    const char *function = local->names + rz_strlen(local->names) + 1;
    rz_record_open("declared", '{');
    rz_record_text("function", function);
    rz_record_text("file", function + rz_strlen(function) + 1);
    rz_record_number("line", local->line);
    rz_record_close('}');
  }
  rz_record_close('}');
}
