// Allocating and freeing, behind malloc, new and their kin.
#pragma once

#include "heap/block.h"

// New memory starts with a pattern, so that a missing terminator shows and old pointers are gone.
enum { RZ_FILL_BYTE = 0xbe, RZ_FILL_LIMIT = 4096 };

// A call from the program. Zero stands for what the call does not say. It has no padding, which
// would keep the compiler from holding it in registers.
struct rz_request {
  const char *via;   // the function's name
  const void *frame; // and its frame, where the stack trace starts
  size_t size;
  size_t alignment;
  enum rz_family family;
  unsigned zeroed;
};

#define RZ_REQUEST(name, ...) \
  ((struct rz_request){.via = name, .frame = __builtin_frame_address(0), __VA_ARGS__})

// Null, with errno set, if the memory cannot be had and allocator_may_return_null is on.
void *rz_allocate(struct rz_request request);

// Reports a pointer that is not a live block, or not of the request's family, size and alignment.
void rz_free(void *pointer, struct rz_request request);

// Always moves the block, so that a stale pointer to the old one is caught.
void *rz_reallocate(void *pointer, struct rz_request request);

// 0 for a pointer that is not the start of a live block, which may also be a finding of `via`'s.
size_t rz_allocated_size(const char *via, const void *pointer);

// Spans that have available slots and no owner, by class. rz_spans_lock guards them.
extern struct rz_span *rz_spans_with_room[RZ_CLASS_LIMIT];
