// Guard mode's options, start-up and part in fork.
#include "base/options.h"
#include "base/real.h"
#include "base/system.h"
#include "checkers/guard/malloc.h"
#include "checkers/guard/pool.h"
#include "checkers/guard/signals.h"
#include "findings/reporter.h"
#include "process/modules.h"

#include <pthread.h>
#include <sys/auxv.h>

bool rz_has_started;

void guard_on_default_options(void) {
  RZ_TAKE_DEFAULT_OPTIONS(scudo);
  RZ_TAKE_DEFAULT_SUPPRESSIONS(scudo);
}

void guard_on_option_variables(char **environment) {
  rz_options_parse_variable(environment, "SCUDO_OPTIONS");
}

bool guard_answer_replaces_malloc(void) { return rz_options.sampling && rz_options.sample_rate; }

static void start_guarding(int count, char **arguments, char **environment) {
  (void)count, (void)arguments;
  if (getauxval(AT_SECURE)) // or whoever starts a setuid program could choose a file to write
    environment = NULL;
  rz_real_init();
  rz_options_init(environment);
  rz_reporter_init(environment);
  if (rz_options.sampling && rz_options.sample_rate && rz_options.max_simultaneous_allocations) {
    rz_modules_avoid_locks();
    rz_sampling_init();
    pthread_atfork(NULL, NULL, rz_sampling_restart);
    if (rz_options.handle_segv)
      rz_faults_init();
    if (!rz_pool_init(rz_options.max_simultaneous_allocations))
      RZ_SAY("note: there is no room for guarded blocks, so none is sampled.");
  }
  rz_has_started = true;
}

RZ_AT_START(start_guarding)
