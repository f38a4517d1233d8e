// The functions of <sanitizer/common_interface_defs.h> that name addresses for the program.
#include "findings/finding.h"
#include "findings/images.h"
#include "findings/output.h"
#include "findings/plain.h"
#include "findings/symbols.h"
#include "findings/text.h"

static void output_frame_field(char letter, const struct rz_named_frame *frame, uint64_t number) {
  const char *module = rz_plain_path(frame->module);
  switch (letter) {
  case 'n':
    return rz_output("%lu", number);
  case 'p':
    return rz_output("0x%012lx", frame->pc);
  case 'm':
    return rz_output("%s", module);
  case 'o':
    return rz_output("0x%lx", frame->offset);
  case 'f':
  case 'g':
    return rz_output("%s", frame->function);
  case 'F':
    return rz_output("%s%s", *frame->function ? "in " : "", frame->function);
  case 's':
    return rz_output("%s", rz_plain_path(frame->file));
  case 'l':
    return rz_output("%lu", frame->line);
  case 'c':
    return rz_output("%lu", frame->column);
  case 'S':
  case 'L':
    return rz_plain_position(frame);
  case 'M':
    for (const char *slash; *(slash = rz_text_until(module, '/'));)
      module = slash + 1;
    return rz_output("(%s+0x%lx)", module, frame->offset);
  case 'b': // a build id and an offset in the function, which frames here lack
  case 'q':
    return;
  default:
    return rz_output_bytes(&letter, 1);
  }
}

// Each frame becomes a string, and an empty one follows the last. What does not fit is cut off.
static void format_frames(const struct rz_named_frame *frame, const char *format, char *to,
                          size_t room) {
  if (rz_text_equals(format, "DEFAULT"))
    format = "    #%n %p %F %L";
  for (uint64_t number = 0; frame && room > 1; frame = frame->caller, number++) {
    rz_output_begin_text();
    for (const char *c = format; *c; c++)
      if (*c == '%' && c[1])
        output_frame_field(*++c, frame, number);
      else
        rz_output_bytes(c, 1);
    size_t length = rz_min(rz_strlen(rz_output_text()), room - 1);
    rz_memcpy(to, rz_output_text(), length);
    to[length] = 0;
    size_t used = length ? length + 1 : 0;
    to += used;
    room -= used;
  }
  if (room)
    *to = 0;
}

// `pc` is a return address.
RZ_EXPORT void __sanitizer_symbolize_pc(uintptr_t pc, const char *format, char *to, size_t room) {
  RZ_INQUIRY;
  rz_record_trace("stack", (struct rz_trace){&pc, 1});
  const struct rz_field *stack = rz_field(rz_record_current(), "stack");
  const struct rz_named_frame *frames =
      rz_options.symbolize ? rz_named_frames(stack) : rz_unnamed_frames(stack);
  struct rz_named_frame only = {.pc = pc - 1, .module = "", .function = "", .file = ""};
  if (!frames || !rz_options.symbolize_inline_frames) {
    only = frames ? *frames : only;
    only.caller = NULL;
    frames = &only;
  }
  format_frames(frames, format, to, room);
}

RZ_EXPORT void __sanitizer_symbolize_global(uintptr_t address, const char *format, char *to,
                                            size_t room) {
  RZ_INQUIRY;
  rz_record_place_in_module("global", address);
  rz_ask_describes(address);
  const struct rz_field *declared = rz_field(rz_field(rz_record_current(), "region"), "declared");
  declared = declared && declared->type == RZ_FIELD_LIST ? declared->first : declared;
  struct rz_named_frame variable = {.pc = address,
                                    .module = "",
                                    .function = rz_variable_name(rz_record_current()),
                                    .file = rz_field_text(declared, "file"),
                                    .line = rz_field_number(declared, "line")};
  format_frames(*variable.function ? &variable : NULL, format, to, room);
}

RZ_EXPORT int __sanitizer_get_module_and_offset_for_pc(uintptr_t pc, char *path, size_t room,
                                                       uintptr_t *offset) {
  RZ_INQUIRY;
  struct rz_loaded module;
  if (!rz_loaded_at(pc, PF_R | PF_X, &module))
    return false;
  if (path && room) {
    size_t length = rz_min(rz_strlen(module.path), room - 1);
    rz_memcpy(path, module.path, length);
    path[length] = 0;
  }
  if (offset)
    *offset = pc - module.bias;
  return true;
}
