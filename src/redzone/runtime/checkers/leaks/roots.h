// What the leak check reads. A pointer that it missed would be a false alarm, so it asks the
// kernel for every mapping of the process. Call these between rz_used_pages_open and its close.
#pragma once

#include "heap/scan.h"

// Everything outside the heap, less our own memory and the dead parts of stacks. Call it before
// scanning the heap. False if the mappings cannot be listed.
bool rz_leak_roots_scan(struct rz_scanner *scanner, const struct rz_stack_top *top);

void rz_leak_block_scan(struct rz_scanner *scanner, const struct rz_span *span,
                        struct rz_range block);

// Where the program has a word that the scanner is being shown, which may be a copy.
uintptr_t rz_leak_word_address(const void *scanned);
