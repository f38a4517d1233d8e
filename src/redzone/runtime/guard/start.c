#include "core/modules.h"
#include "core/options.h"
#include "core/real.h"
#include "core/system.h"
#include "findings/reporter.h"
#include "guard/malloc.h"
#include "guard/pool.h"
#include "guard/signals.h"

#include <pthread.h>
#include <sys/auxv.h>

bool rz_has_started;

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
