// Names each address once, from the debug information if there is any, else from the symbol table.
#include "findings/symbols.h"

#include "findings/arena.h"
#include "findings/demangle.h"
#include "findings/libraries.h"
#include "findings/text.h"

// A function and a line in it. One that was inlined has a caller at the same address.
struct source_line {
  const char *function, *file;
  uint64_t line;
  struct source_line *caller;
};

struct named_address {
  const struct rz_image *image;
  uintptr_t offset;
  struct source_line *innermost, *outermost;
  struct named_address *next; // in its bucket
};

static struct rz_arena lasting_names, passing_names;

void rz_named_frames_clear(void) { rz_arena_clear(&passing_names); }

static const char *copy_demangled(struct rz_arena *arena, const char *symbol) {
  const char *name = rz_demangle(symbol);
  return rz_arena_copy(arena, name, rz_strlen(name));
}

// Without "." and "..", as clang reaches its headers through many.
static const char *copy_normalised(struct rz_arena *arena, const char *path) {
  char *copy = rz_arena_copy(arena, path, rz_strlen(path));
  char *root = copy + (*path == '/');
  char *end = root;
  size_t depth = 0;
  for (const char *stop; *path; path = stop + (*stop != 0)) {
    stop = rz_text_until(path, '/');
    bool is_parent = stop - path == 2 && rz_has_prefix(path, "..");
    if (is_parent && depth) {
      do
        end--;
      while (end > root && *end != '/');
      depth--;
    } else if (stop - path > (*path == '.')) {
      if (end > root)
        *end++ = '/';
      end = (char *)rz_memcpy(end, path, stop - path) + (stop - path);
      depth += !is_parent;
    }
  }
  *end = 0;
  return copy;
}

static int add_source_line(void *argument, uintptr_t offset, const char *file, int line,
                           const char *function) {
  (void)offset;
  struct named_address *address = argument;
  struct source_line *added = rz_arena_take(&lasting_names, sizeof *added);
  added->function = function ? rz_arena_copy(&lasting_names, function, rz_strlen(function)) : "";
  added->file = copy_normalised(&lasting_names, file ?: "");
  added->line = line;
  *(address->outermost ? &address->outermost->caller : &address->innermost) = added;
  address->outermost = added;
  return 0;
}

static const struct source_line *source_lines_at(struct rz_image *image, uintptr_t offset) {
  enum { BUCKETS = 1 << 14 };
  static struct named_address **buckets;
  if (!buckets)
    buckets = rz_private_memory(BUCKETS * sizeof *buckets);
  struct named_address *address = buckets[offset % BUCKETS];
  for (; address; address = address->next)
    if (address->image == image && address->offset == offset)
      return address->innermost;

  address = rz_arena_take(&lasting_names, sizeof *address);
  address->image = image;
  address->offset = offset;
  address->next = buckets[offset % BUCKETS];
  buckets[offset % BUCKETS] = address;
  rz_lines_at(image, offset, add_source_line, address);
  if (!address->outermost)
    add_source_line(address, offset, NULL, 0, NULL);
  // With -gline-tables-only, only the symbol has a C++ function's scope and parameters.
  const char **function = &address->outermost->function;
  const char *symbol = rz_has_prefix(*function, "_Z") ? NULL : rz_image_symbol(image, offset);
  if (symbol && (!**function || rz_has_prefix(symbol, "_Z")))
    *function = symbol;
  for (struct source_line *line = address->innermost; line; line = line->caller)
    line->function = copy_demangled(&lasting_names, line->function);
  return address->innermost;
}

// The driver lists the folders in each object: see system_headers.py.
static bool is_below_isystem(const struct rz_image *image, const char *file) {
  static const char *const sources[] = {".c", ".cc", ".cpp", ".cxx", ".d"};
  for (size_t i = 0; i < RZ_COUNT(sources); i++)
    if (rz_text_ends_with(file, sources[i]))
      return false;
  struct rz_range listing = rz_image_section(image, ".redzone.isystem");
  for (const char *folder = (const char *)listing.begin; (uintptr_t)folder < listing.end;
       folder += rz_strlen(folder) + 1)
    if (*folder && rz_has_prefix(file, folder))
      return true;
  return false;
}

static bool is_system_path(const char *path) {
  static const char *const starts[] = {
      "/usr/include/", "/usr/local/include/", "/usr/lib/", "/usr/lib64/", "/lib/", "/lib64/"};
  static const char *const parts[] = {"/include/c++/", "/lib/clang/", "/include/d/",
                                      "/libstdc++.so", "/libc++.so",  "/libc.so"};
  for (size_t i = 0; i < RZ_COUNT(starts); i++)
    if (rz_has_prefix(path, starts[i]))
      return true;
  for (size_t i = 0; i < RZ_COUNT(parts); i++)
    if (rz_text_find(path, parts[i]))
      return true;
  return false;
}

// The frames of one address, as they are appended to a stack.
struct frame_maker {
  struct rz_named_frame **tail;
  uintptr_t pc;
  struct rz_loaded module;
  struct rz_image *image;
};

static void make_frame(struct frame_maker *maker, struct source_line source, uint64_t column) {
  struct rz_named_frame *frame = rz_arena_take(&passing_names, sizeof *frame);
  frame->pc = maker->pc;
  frame->offset = maker->pc - maker->module.bias;
  frame->module = maker->module.path;
  frame->function = source.function;
  frame->file = source.file;
  frame->line = source.line;
  frame->column = column;
  frame->is_system = is_system_path(frame->module) || is_system_path(source.file) ||
                     (maker->image && is_below_isystem(maker->image, source.file));
  frame->caller = NULL;
  *maker->tail = frame;
  maker->tail = &frame->caller;
}

// A "place" is the compiler's word on where the first frame is, which needs no debug information.
// Returns the lines that it leaves standing: their callers, unless it names functions itself.
static const struct source_line *make_placed_frames(struct frame_maker *maker,
                                                    const struct rz_field *place,
                                                    const struct source_line *lines) {
  const struct source_line *rest = lines->caller;
  for (const struct rz_field *step = place->first; step; step = step->next) {
    struct source_line source = {lines->function,
                                 copy_normalised(&passing_names, rz_field_text(step, "file")),
                                 rz_field_number(step, "line"), NULL};
    if (rz_field(step, "function")) {
      source.function = copy_demangled(&passing_names, rz_field_text(step, "function"));
      rest = NULL;
    } else if (rz_text_ends_with(lines->file, source.file)) {
      source.file = lines->file;
    }
    make_frame(maker, source, rz_field_number(step, "column"));
  }
  return rest;
}

static const struct rz_named_frame *frames_of(const struct rz_field *stack, bool wants_names) {
  static const struct source_line unknown = {"", "", 0, NULL};
  struct rz_named_frame *first = NULL;
  struct frame_maker maker;
  maker.tail = &first;
  if (!stack)
    return NULL;
  const struct rz_field *place = rz_field(stack->parent, "place");
  for (const uintptr_t *call = stack->calls; *call; call++) {
    if (!rz_loaded_at(*call, PF_X, &maker.module))
      continue;
    maker.pc = *call;
    maker.image = wants_names ? rz_image_of(&maker.module) : NULL;
    const struct source_line *lines =
        maker.image ? source_lines_at(maker.image, *call - maker.module.bias) : &unknown;
    if (place && !first)
      lines = make_placed_frames(&maker, place, lines);
    for (; lines; lines = lines->caller)
      make_frame(&maker, *lines, 0);
  }
  return first;
}

const struct rz_named_frame *rz_named_frames(const struct rz_field *stack) {
  return frames_of(stack, true);
}

const struct rz_named_frame *rz_unnamed_frames(const struct rz_field *stack) {
  return frames_of(stack, false);
}

const struct rz_named_frame *rz_location_in(const struct rz_named_frame *frames) {
  for (const struct rz_named_frame *frame = frames; frame; frame = frame->caller)
    if (!frame->is_system)
      return frame;
  return frames;
}

const char *rz_variable_name(const struct rz_field *record) {
  const char *symbol = rz_field_text(rz_field(record, "region"), "name");
  uintptr_t address = rz_field_number(record, "global");
  struct rz_loaded module;
  if (!*symbol && address && rz_loaded_at(address, PF_R, &module)) {
    const struct rz_image *image = rz_image_of(&module);
    symbol = image ? rz_image_symbol(image, address - module.bias) : NULL;
  }
  return copy_demangled(&passing_names, symbol ?: "");
}
