// Type mode's side of core/mode.h.
#pragma once

#include "type/lending.h"
#include "type/shadow.h"

#define RZ_MODE_NAME "type"
#define RZ_MODE_HALTS false
#define RZ_MODE_STATUS 44
#define RZ_MODE_VARIABLE "TYSAN_OPTIONS"
#define RZ_MODE_DEFAULTS(what) __tysan_default_##what
#define RZ_MODE_ON_START() rz_lending_start()

struct rz_mode_thread {
  char unused;
};

RZ_INLINE void rz_mode_open_slot(uintptr_t slot, size_t slot_size, uintptr_t begin, size_t size) {
  (void)slot, (void)slot_size;
  rz_cells_clear(begin, size, 0);
}

RZ_INLINE void rz_mode_close_slot(uintptr_t slot, size_t slot_size) { (void)slot, (void)slot_size; }

RZ_INLINE bool rz_mode_maybe_freed(uintptr_t address) {
  (void)address;
  return true;
}

RZ_INLINE bool rz_mode_surely_valid(uintptr_t begin, size_t size) {
  (void)begin, (void)size;
  return false;
}
