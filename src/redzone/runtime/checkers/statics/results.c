// Makes a call that fills one of libc's static results a write to that, so that it can race.
#include "base/index.h"
#include "findings/record.h"

// The latest function to fill each, for reports. A later result may take an entry.
static struct static_result {
  struct rz_range range;
  const char *via;
} static_results[128];

void statics_on_static_written(const char *via, uintptr_t begin, size_t size) {
  struct static_result *known =
      &static_results[(rz_hash(0, begin) >> 32) % RZ_COUNT(static_results)];
  if (known->via != via || known->range.begin != begin)
    *known = (struct static_result){{begin, begin + size}, via};
  rz_on_access(via, begin, size, true);
}

bool statics_answer_describes(uintptr_t address) {
  for (size_t i = 0; i < RZ_COUNT(static_results); i++)
    if (rz_range_has(static_results[i].range, address) && static_results[i].via) {
      rz_record_text("shared_by", static_results[i].via);
      return true;
    }
  return false;
}
