// Decides which bytes are unset, where the shadow says that they may be.
//
// A library without checks may write the very value that a byte was expected to hold. So a match
// is believed only as far as chance can be ruled out:
//
//   between bytes that have changed     8 bytes in a row
//   where a library may have written    4 bytes of a pattern
//   anywhere else                       1 byte
//
// A library may have written to what it allocated or was given a pointer to, also in a struct. So
// it may beside a byte that has changed, and wherever a load reads that has met such a byte before.
//
// What is not believed counts as written from then on. Nothing here changes a register, calls libc
// or takes a lock.
#pragma once

#include "checkers/uninit/shadow.h"

enum { RZ_CONVINCING_BYTES = 4 };

// Clear the shadow of the bytes in and around a range that a library has written. Returns how many
// in the range those were.
RZ_PRESERVE_ALL size_t rz_uninit_mend(uintptr_t begin, size_t size);

// Leave only unset bytes in the shadow of what the load at `site` reads. `is_bool` says that no
// library would write a pattern's byte there.
RZ_PRESERVE_ALL void rz_uninit_settle(uintptr_t begin, size_t size, uintptr_t site, bool is_bool);

// The first run of unset bytes in a range that `via` reads. It is empty if there is none. This one
// may unwind the stack.
struct rz_range rz_uninit_first_unset(const char *via, uintptr_t begin, size_t size);

// Unchecked code is given the pointer. It may write that many granules. With 0 it may write any
// that follow, and through the pointers that it finds there, as zlib does.
RZ_PRESERVE_ALL void rz_uninit_expose(uintptr_t pointer, size_t granules);
