// Calls libbacktrace and the demangler, and stands in for the libc that they call.
#include "findings/libraries.h"

#include "findings/own_stack.h"
#include "findings/text.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#define IF_LINKED __attribute__((weak, visibility("hidden")))

typedef void library_error_visitor(void *argument, const char *message, int number);
IF_LINKED void *__redzone_backtrace_create_state(const char *path, int is_threaded,
                                                 library_error_visitor *fail, void *argument);
IF_LINKED int __redzone_backtrace_pcinfo(void *state, uintptr_t pc, rz_line_visitor *visit,
                                         library_error_visitor *fail, void *argument);
IF_LINKED int __redzone_demangle_callback(const char *name, rz_piece_visitor *append,
                                          void *argument);

// libbacktrace is told that this is the whole program, so it reads only the modules that we ask of.
static struct rz_image *image_in_use;
enum { IMAGE_FD = 1 << 30 }; // stands for its file

struct line_query {
  uintptr_t offset;
  rz_line_visitor *visit;
  void *argument;
};

// A frame that gets no line is shown by its symbol or its offset.
static void do_without_lines(void *argument, const char *message, int number) {
  (void)argument, (void)message, (void)number;
}

static void query_lines(void *argument) {
  const struct line_query *query = argument;
  void **state = &image_in_use->line_tables;
  if (!*state)
    *state = __redzone_backtrace_create_state(image_in_use->path, false, do_without_lines, NULL);
  if (*state)
    __redzone_backtrace_pcinfo(*state, query->offset, query->visit, do_without_lines,
                               query->argument);
}

void rz_lines_at(struct rz_image *image, uintptr_t offset, rz_line_visitor *visit, void *argument) {
  image_in_use = image;
  if (__redzone_backtrace_pcinfo)
    rz_call_on_own_stack(query_lines, &(struct line_query){offset, visit, argument});
}

struct name_query {
  const char *name;
  rz_piece_visitor *append;
  void *argument;
  bool is_answered;
};

static void query_name(void *argument) {
  struct name_query *query = argument;
  query->is_answered = !__redzone_demangle_callback(query->name, query->append, query->argument);
}

bool rz_demangle_cxx(const char *name, rz_piece_visitor *append, void *argument) {
  struct name_query query = {name, append, argument, false};
  if (__redzone_demangle_callback)
    rz_call_on_own_stack(query_name, &query);
  return query.is_answered;
}

// The build sends the libraries' calls of NAME to __redzone_import_NAME. libc's own functions are
// intercepted, or may be the program's.
#define IMPORT(type, name, ...) \
  type __redzone_import_##name(__VA_ARGS__); \
  type __redzone_import_##name(__VA_ARGS__)

IMPORT(int, dl_iterate_phdr, int (*visit)(struct dl_phdr_info *, size_t, void *), void *argument) {
  static struct dl_phdr_info program = {.dlpi_name = ""};
  return visit(&program, sizeof program, argument);
}

// Other paths are those of separate debug files.
IMPORT(int, open, const char *path, int flags) {
  long fd = path == image_in_use->path ? IMAGE_FD : RZ_SYSCALL(openat, AT_FDCWD, path, flags);
  return fd < 0 ? -1 : (int)fd;
}

IMPORT(int, close, int fd) { return fd != IMAGE_FD && RZ_SYSCALL(close, fd) ? -1 : 0; }
IMPORT(int, fcntl, int fd) { return fd < 0 ? -1 : 0; } // only to close on exec, which `open` did
IMPORT(int, fstat, int fd, void *status) { return RZ_SYSCALL(fstat, fd, status) ? -1 : 0; }
IMPORT(int, getpagesize, void) { return (int)getauxval(AT_PAGESZ); }

IMPORT(int, lstat, const char *path, void *status) {
  return RZ_SYSCALL(newfstatat, AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW) ? -1 : 0;
}

IMPORT(long, readlink, const char *path, char *target, size_t size) {
  long length = RZ_SYSCALL(readlinkat, AT_FDCWD, path, target, size);
  return length < 0 ? -1 : length;
}

// Their tables lie in private memory, where no number in them can pass for a pointer to a block.
IMPORT(const void *, mmap, void *hint, size_t size, int access, int flags, int fd, size_t offset) {
  if (flags & MAP_ANONYMOUS)
    return rz_private_memory(size);
  if (fd == IMAGE_FD)
    return offset < image_in_use->size &&
                   size <= rz_align_up(image_in_use->size - offset, getauxval(AT_PAGESZ))
               ? image_in_use->bytes + offset
               : MAP_FAILED;
  long begin = RZ_SYSCALL(mmap, hint, size, access, flags, fd, offset);
  return begin < 0 ? MAP_FAILED : (void *)begin;
}

IMPORT(int, munmap, void *begin, size_t size) {
  RZ_SYSCALL(madvise, begin, size, MADV_DONTNEED);
  return 0;
}

IMPORT(void *, memcpy, void *to, const void *from, size_t size) {
  return rz_memcpy(to, from, size);
}

IMPORT(void *, memset, char *to, int byte, size_t size) {
  for (size_t i = 0; i < size; i++)
    to[i] = (char)byte;
  return to;
}

IMPORT(int, memcmp, const void *a, const void *b, size_t size) {
  return rz_bytes_compare(a, b, size);
}

IMPORT(size_t, strlen, const char *text) { return rz_strlen(text); }

IMPORT(size_t, strnlen, const char *text, size_t limit) {
  size_t length = 0;
  while (length < limit && text[length])
    length++;
  return length;
}

IMPORT(int, strncmp, const char *a, const char *b, size_t limit) {
  return rz_bytes_compare(a, b, rz_min(__redzone_import_strnlen(a, limit) + 1, limit));
}

IMPORT(int, strcmp, const char *a, const char *b) {
  return rz_bytes_compare(a, b, rz_strlen(a) + 1);
}

IMPORT(const char *, strrchr, const char *text, int c) {
  const char *last = NULL;
  for (; *text; text++)
    last = *text == c ? text : last;
  return last;
}

// The demangler prints only small counts with this.
IMPORT(int, sprintf, char *to, const char *format, unsigned number) {
  (void)format;
  char buffer[RZ_DIGITS_SIZE];
  const char *digits = rz_digits_of(number, 10, buffer);
  rz_memcpy(to, digits, rz_strlen(digits) + 1);
  return (int)rz_strlen(digits);
}

// libbacktrace prints only error messages with this, which nobody reads.
IMPORT(int, snprintf, char *to) { return *to = 0; }
