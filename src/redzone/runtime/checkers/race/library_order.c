// Knows the races that the C++ library orders by the names of their functions and variables.
#include "checkers/race/library_order.h"

#include "findings/symbols.h"
#include "findings/text.h"

// The standard lets threads share these. A program that is not position independent holds them.
static bool is_standard_stream(const char *name) {
  static const char *const parts[] = {"std::", "__1::", "w"};
  static const char *const streams[] = {"cin", "cout", "cerr", "clog"};
  if (!rz_has_prefix(name, parts[0]))
    return false;
  for (size_t i = 0; i < RZ_COUNT(parts); i++)
    name += rz_has_prefix(name, parts[i]) ? rz_strlen(parts[i]) : 0;
  for (size_t i = 0; i < RZ_COUNT(streams); i++)
    if (rz_text_equals(name, streams[i]))
      return true;
  return false;
}

// It fills a cache on first use, with the same bytes in every thread.
static bool fills_character_cache(const struct rz_named_frame *top) {
  static const char *const functions[] = {"std::ctype<char>::narrow(", "std::ctype<char>::widen(",
                                          "std::ctype<char>::_M_narrow_init(",
                                          "std::ctype<char>::_M_widen_init("};
  for (size_t i = 0; top && i < RZ_COUNT(functions); i++)
    if (rz_has_prefix(top->function, functions[i]))
      return true;
  return false;
}

static bool is_unnamed_in_cxx_library(const struct rz_named_frame *frame) {
  return !*frame->function &&
         (rz_text_find(frame->module, "/libstdc++.so") || rz_text_find(frame->module, "/libc++"));
}

// The library counts an exception's references. What then destroys it may have no name.
static bool destroys_exception(const struct rz_named_frame *frame) {
  static const char *const functions[] = {"exception_ptr::_M_release", "__cxa_end_catch",
                                          "__cxa_decrement", "exception_cleanup"};
  bool is_below_destructor = false;
  for (; frame; frame = frame->caller) {
    for (size_t i = 0; i < RZ_COUNT(functions); i++)
      if (rz_text_find(frame->function, functions[i]))
        return true;
    // A thread's own routine is also called by the library, but with none of the program below.
    if (is_below_destructor && !frame->is_system)
      return true;
    is_below_destructor |= frame->caller && rz_text_find(frame->function, "::~") &&
                           is_unnamed_in_cxx_library(frame->caller);
  }
  return false;
}

bool rz_is_ordered_by_library(const struct rz_field *record) {
  rz_named_frames_clear();
  const struct rz_named_frame *later = rz_named_frames(rz_field(record, "stack"));
  return is_standard_stream(rz_variable_name(record)) || fills_character_cache(later) ||
         fills_character_cache(rz_named_frames(rz_field(rz_field(record, "previous"), "stack"))) ||
         destroys_exception(later);
}
