// The heap's part in start-up and in fork.
#include "heap/observers.h"
#include "heap/sweep_roots.h"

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
}

void heap_on_fork_lock(void) { rz_lock(&rz_scan_lock); }
void heap_on_fork_lock_innermost(void) { rz_lock(&rz_spans_lock); }

void heap_on_fork_unlock(void) {
  rz_unlock(&rz_spans_lock);
  rz_unlock(&rz_scan_lock);
}

bool heap_answer_replaces_malloc(void) { return true; }
