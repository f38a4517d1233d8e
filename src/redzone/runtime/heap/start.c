// The heap's part in start-up and in fork.
#include "base/options.h"
#include "heap/limits.h"
#include "heap/observers.h"
#include "heap/statistics.h"
#include "heap/sweep_roots.h"
#include "heap/tuning.h"

#include <sys/mman.h>

void heap_on_prepare(void) {
  rz_reserve((struct rz_range){RZ_HEAP_BASE, RZ_HEAP_BASE + RZ_HEAP_SPACE}, PROT_READ | PROT_WRITE);
  rz_spans_init();
  rz_classes_init();
}

void heap_on_start(char **environment) {
  if (RZ_HEAP_QUARANTINE)
    rz_sweep_roots_init();
  rz_observers_init();
  rz_tuning_init();
}

void heap_on_started(void) { rz_limits_start(); }

void heap_on_finding_shown(void) {
  if (rz_options.print_stats)
    rz_heap_print_totals();
}

void heap_on_exit_called(void) {
  if (rz_options.atexit) {
    RZ_SAY(RZ_CLANGS_TOOL " exit stats:");
    rz_heap_print_totals();
  }
}

void heap_on_fork_lock(void) { rz_lock(&rz_scan_lock); }
void heap_on_fork_lock_innermost(void) { rz_lock(&rz_spans_lock); }

void heap_on_fork_unlock(void) {
  rz_unlock(&rz_spans_lock);
  rz_unlock(&rz_scan_lock);
}

bool heap_answer_replaces_malloc(void) { return true; }
