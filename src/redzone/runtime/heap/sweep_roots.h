// The roots of a sweep: globals, stacks, thread-locals and the program's own mappings. They are
// found without a descriptor, /proc or the loader's lock, by the system calls of an allocator.
#pragma once

#include "heap/sparse.h"

void rz_sweep_roots_init(void);

// What cannot be read counts as unread.
void rz_sweep_roots_scan(struct rz_sparse_reader *reader, const struct rz_stack_top *top);
