// Reading memory that may not be there.
#pragma once

#include "base/base.h"

// These two ask the kernel only what an allocator may, so any sandbox allows them.
bool rz_is_readable(uintptr_t address);
bool rz_word_equals(uintptr_t address, uint32_t value); // false if it cannot be read

// Copy from memory that may not be readable. Returns how many bytes were.
size_t rz_read_memory(void *to, uintptr_t from, size_t size);

// False if `work` was cut short by a fault. That needs our handler of faults, which must begin with
// rz_fault_escape.
bool rz_survive_faults(void (*work)(void *), void *argument);
void rz_fault_escape(void);
