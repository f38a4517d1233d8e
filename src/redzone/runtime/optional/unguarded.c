// The hooks that mean nothing to a mode whose heap has no red zones.
#include "core/mode.h"

void rz_mode_scan_thread(struct rz_thread *thread, struct rz_scanner *scanner) {
  (void)thread, (void)scanner;
}

void rz_mode_close_heap(struct rz_range range) { (void)range; }

struct rz_range rz_mode_shadow_of(struct rz_range range) {
  return (struct rz_range){range.begin, range.begin};
}

uintptr_t rz_mode_fault_address(uintptr_t address) { return address; }
