// Gives a record's stacks their functions and lines, inside the process. Nothing here uses the
// program's heap. For whoever may write records.
#pragma once

#include "findings/record.h"

// What is not known is "" or 0.
struct rz_named_frame {
  uintptr_t pc, offset; // in the process, and in the module
  const char *module, *function, *file;
  uint64_t line, column;
  bool is_system; // in a system library, a system header or one of -isystem
  struct rz_named_frame *caller;
};

// The innermost frame of a stack, or null. Inlined functions have frames of their own.
// They last until rz_named_frames_clear.
const struct rz_named_frame *rz_named_frames(const struct rz_field *stack);
void rz_named_frames_clear(void);

// The same with only modules and offsets, which reads no file.
const struct rz_named_frame *rz_unnamed_frames(const struct rz_field *stack);

// The first frame that is the program's own or, if there is none, the first.
const struct rz_named_frame *rz_location_in(const struct rz_named_frame *frames);

// The name of the variable that a record is about, or "". It lasts as frames do.
const char *rz_variable_name(const struct rz_field *record);
