// Start-up, and what the shared runtime says of memory.
#include "base/options.h"
#include "checkers/race/access.h"
#include "checkers/race/epochs.h"
#include "checkers/race/history.h"
#include "checkers/race/modules.h"
#include "checkers/race/sync.h"

void race_on_prepare(void) {
  rz_history_init();
  rz_epochs_init();
  rz_sites_init();
  rz_syncs_init();
  rz_races_init();
  rz_modules_init();
}

void race_on_default_options(void) {
  RZ_TAKE_DEFAULT_OPTIONS(tsan);
  RZ_TAKE_DEFAULT_SUPPRESSIONS(tsan);
}

void race_on_option_variables(char **environment) {
  rz_options_parse_variable(environment, "TSAN_OPTIONS");
  rz_options.keeps_status = rz_is_switched_on(environment, "REDZONE_RACE_NO_EXIT");
  rz_options.shows_repeats = rz_is_switched_on(environment, "REDZONE_RACE_VERBOSE");
}

RZ_ALWAYS_INLINE bool race_answer_can_skip_access(uintptr_t begin, size_t size) {
  return rz_is_single_threaded();
}

void rz_start_afresh(struct rz_range range) {
  RZ_WITH_STATE (self)
    rz_history_forget(range);
}

RZ_ALWAYS_INLINE void race_on_block_allocated(uintptr_t slot, size_t slot_size, uintptr_t begin,
                                              size_t size) {
  if (!rz_is_single_threaded())
    rz_start_afresh((struct rz_range){begin, begin + size});
}

void race_on_untouched_block_allocated(struct rz_range slot, struct rz_range block) {
  rz_start_afresh(block);
}

// Another thread's filter can list the range only if that thread races with this one.
void race_on_memory_reset(struct rz_range range) {
  RZ_WITH_STATE (self) {
    rz_history_forget(range);
    rz_filter_drop(self->filter, range);
  }
}

// Much of a large block may never have been touched, and should not get a history now.
#define ALWAYS_WRITTEN_BY_FREE (32 * RZ_KIB)

void race_on_block_freeing(const char *via, struct rz_range block, rz_trace_id trace) {
  RZ_WITH_STATE (self) {
    struct rz_access access = {.range = block,
                               .kind = RZ_CELL_KIND,
                               .site = {.via = via, .callers = trace},
                               .is_last = true};
    access.range.end = rz_min(block.end, block.begin + ALWAYS_WRITTEN_BY_FREE);
    for (;;) {
      rz_access_record(self, &access);
      if (access.range.end == block.end)
        break;
      uintptr_t begin = rz_max(access.range.end, rz_history_next(access.range.end, block.end));
      access.range = (struct rz_range){begin, rz_min(block.end, rz_align_up(begin + 1, RZ_PAGE))};
    }
    rz_filter_drop(self->filter, block);
  }
}

void race_on_hidden_work(bool begins) { begins ? rz_set_in_runtime() : rz_clear_in_runtime(); }

bool race_answer_counts_findings(void) { return true; }
