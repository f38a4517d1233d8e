// The blocks of D's collected heap. Each comes from the mode's own allocator, and so has the red
// zones, the tag or the guard pages of any other. collector.d decides when one is garbage, and
// holds its lock around every call that is declared here.
#pragma once

#include "base/base.h"

enum { RZ_GC_NO_SCAN = 2 }; // among druntime's attributes

// `Block` in collector.d is the same.
struct rz_gc_block {
  uintptr_t begin; // 0 in a record that is not in use
  size_t size;
  size_t used;      // by an array. In a record that is not in use, the number of the next such
  const void *type; // of the structs that it holds, if they have a destructor
  uint32_t attributes;
  bool is_marked;
};

// Null if there is no memory. Every other record may move.
RZ_EXPORT struct rz_gc_block *__redzone_gc_add(uintptr_t begin, size_t size);
RZ_EXPORT void __redzone_gc_remove(struct rz_gc_block *block);

// The block that `pointer` points into, or just past. Null if there is none.
RZ_EXPORT struct rz_gc_block *__redzone_gc_find(uintptr_t pointer);

// All the records, whether in use or not.
RZ_EXPORT struct rz_gc_block *__redzone_gc_records(size_t *count);

// Mark all that the words of a range lead to. It allocates nothing, as other threads are paused.
RZ_EXPORT void __redzone_gc_mark(uintptr_t begin, uintptr_t end);
