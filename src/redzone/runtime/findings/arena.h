// Memory for objects that are freed all at once, or never. It is not the program's heap.
#pragma once

#include "base/base.h"

// Zero-initialised means empty. It has no lock.
struct rz_arena {
  struct rz_arena_chunk *first, *current;
  size_t used; // of the current chunk
};

// Zeroed, unless the arena has been cleared before.
void *rz_arena_take(struct rz_arena *arena, size_t size);
void rz_arena_clear(struct rz_arena *arena);

// A string of the first `length` bytes of `text`.
char *rz_arena_copy(struct rz_arena *arena, const char *text, size_t length);
