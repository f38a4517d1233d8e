// An arena is a list of chunks, which it uses again after it is cleared.
#include "findings/arena.h"

#include "findings/text.h"

struct rz_arena_chunk {
  struct rz_arena_chunk *next;
  size_t size;
  char bytes[];
};

void *rz_arena_take(struct rz_arena *arena, size_t size) {
  size = rz_align_up(size, sizeof(uint64_t));
  while (!arena->current || arena->used + size > arena->current->size) {
    struct rz_arena_chunk **next = arena->current ? &arena->current->next : &arena->first;
    if (!*next) {
      size_t whole = rz_max(sizeof **next + size, 256 * RZ_KIB);
      *next = rz_private_memory(whole);
      (*next)->size = whole - sizeof **next;
    }
    arena->current = *next;
    arena->used = 0;
  }
  arena->used += size;
  return arena->current->bytes + arena->used - size;
}

void rz_arena_clear(struct rz_arena *arena) { arena->current = NULL; }

char *rz_arena_copy(struct rz_arena *arena, const char *text, size_t length) {
  char *copy = rz_memcpy(rz_arena_take(arena, length + 1), text, length);
  copy[length] = 0;
  return copy;
}
