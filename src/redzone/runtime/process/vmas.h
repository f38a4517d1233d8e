// Asks the kernel for the process's mappings (VMAs), and for the pages of it that are in use. It
// reads /proc where it can, and finds out by trial where there is no /proc or no free descriptor.
#pragma once

#include "base/base.h"

struct rz_vma {
  struct rz_range range;
  bool is_readable, is_shared;
  bool is_reserved; // by the runtime
  bool is_constant; // code or constants, from a file
};

typedef void rz_vma_visitor(struct rz_vma vma, void *argument);

// In address order. What /proc does not say is assumed to be readable, private and writable. False
// if the kernel will not tell.
bool rz_vmas_each(rz_vma_visitor *visit, void *argument);

// Around calls of rz_used_pages_each, whose callers must take turns.
void rz_used_pages_open(void);
void rz_used_pages_close(void);

// The parts of a VMA that the process may have written.
void rz_used_pages_each(struct rz_vma vma, rz_vma_visitor *visit, void *argument);
