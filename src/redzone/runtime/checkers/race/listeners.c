// Start-up, and the small questions of the shared runtime.
#include "base/options.h"
#include "checkers/race/access.h"
#include "checkers/race/epochs.h"
#include "checkers/race/modules.h"
#include "checkers/race/sheets.h"
#include "checkers/race/sync.h"

void race_on_prepare(void) {
  rz_history_init();
  rz_pool_init();
  rz_sheets_init();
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

void race_on_hidden_work(bool begins) { begins ? rz_set_in_runtime() : rz_clear_in_runtime(); }

bool race_answer_counts_findings(void) { return true; }
