// Expands the patterns in paths, and makes them absolute, since the program may move.
#include "base/option_paths.h"

#include "base/option_syntax.h"
#include "base/real.h"
#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define LARGEST_OPTION_FILE RZ_MIB

struct rz_files rz_files = {.default_suppressions = ""};
int rz_report_fd = STDERR_FILENO;

void rz_path_append(char path[RZ_PATH_SIZE], const char *text) {
  size_t length = rz_strlen(path);
  if (length + rz_strlen(text) >= RZ_PATH_SIZE)
    RZ_FAIL("a path in the options is too long: ", path, text);
  rz_memcpy(path + length, text, rz_strlen(text) + 1);
}

void rz_path_append_pid(char path[RZ_PATH_SIZE]) {
  char buffer[RZ_DIGITS_SIZE];
  rz_path_append(path, rz_digits_of(RZ_SYSCALL(getpid), 10, buffer));
}

// Both are empty if the kernel will not tell.
static struct program_file {
  const char *folder, *name;
} program_file(void) {
  static char path[RZ_PATH_SIZE];
  static struct program_file found;
  if (found.name)
    return found;
  long slash = RZ_SYSCALL(readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1);
  while (slash > 0 && path[slash] != '/')
    slash--;
  if (slash >= 0)
    path[slash] = 0;
  found = (struct program_file){path, slash >= 0 ? path + slash + 1 : path};
  return found;
}

const char *rz_program_name(void) { return program_file().name; }

static void append_expanded(char full[RZ_PATH_SIZE], const char *path) {
  for (; *path; path++) {
    switch (*path == '%' && path[1] ? *++path : 0) {
    case 0:
    case '%':
      rz_path_append(full, (char[]){*path, 0});
      break;
    case 'b':
      rz_path_append(full, program_file().name);
      break;
    case 'd':
      rz_path_append(full, program_file().folder);
      break;
    case 'p':
      rz_path_append_pid(full);
      break;
    case 'H':
      rz_path_append(full, rz_variable(rz_files.environment, "HOME"));
      break;
    case 't':
      rz_path_append(full, rz_variable(rz_files.environment, "TMPDIR"));
      break;
    default:
      rz_path_append(full, (char[]){'%', *path, 0});
    }
  }
}

static void make_absolute(char full[RZ_PATH_SIZE], const char *path) {
  full[0] = 0;
  if (*path != '/' && RZ_SYSCALL(getcwd, full, RZ_PATH_SIZE) > 0)
    rz_path_append(full, "/");
  rz_path_append(full, path);
}

static const char *expanded(const char *path) {
  static char result[RZ_PATH_SIZE];
  result[0] = 0;
  append_expanded(result, path);
  return result;
}

void rz_options_set_log(const char *path) {
  rz_report_fd = rz_is_word(path, "stdout") ? STDOUT_FILENO : STDERR_FILENO;
  rz_files.log[0] = 0;
  if (*path && !rz_is_word(path, "stdout") && !rz_is_word(path, "stderr"))
    make_absolute(rz_files.log, expanded(path));
}

char *rz_log_name(void) {
  static char name[RZ_PATH_SIZE];
  name[0] = 0;
  if (!*rz_files.log)
    return name;
  rz_path_append(name, rz_files.log);
  rz_path_append(name, ".");
  if (rz_options.log_exe_name) {
    rz_path_append(name, rz_program_name());
    rz_path_append(name, ".");
  }
  rz_path_append_pid(name);
  rz_path_append(name, rz_options.log_suffix);
  return name;
}

static bool is_readable(const char *path) { return !RZ_SYSCALL(faccessat, AT_FDCWD, path, R_OK); }

void rz_add_suppression_file(const char *source, const char *path) {
  if (!*path)
    return;
  if (rz_files.suppression_count == RZ_MOST_SUPPRESSION_FILES)
    RZ_FAIL(source, ": more than 16 suppression files are named.");
  char *full = rz_files.suppressions[rz_files.suppression_count++];
  make_absolute(full, path);
  if (!is_readable(full) && *path != '/') { // ASan also looks beside the program
    full[0] = 0;
    append_expanded(full, "%d/");
    rz_path_append(full, path);
  }
  if (!is_readable(full))
    RZ_FAIL(source, ": cannot read the suppression file ", path, ".");
}

void rz_add_default_suppressions(const char *text) {
  size_t kept = rz_strlen(rz_files.default_suppressions);
  char *all = rz_private_memory(kept + rz_strlen(text) + 2);
  rz_memcpy(all, rz_files.default_suppressions, kept);
  if (kept)
    all[kept++] = '\n';
  rz_memcpy(all + kept, text, rz_strlen(text));
  rz_files.default_suppressions = all;
}

const char *rz_read_option_file(const char *source, const char *path, bool may_be_missing) {
  path = expanded(path);
  // A message may quote the file, so whoever starts a set-uid program must be allowed to read it.
  long fd = is_readable(path) ? RZ_SYSCALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC) : -1;
  if (fd < 0 && may_be_missing)
    return NULL;
  char *text = rz_private_memory(LARGEST_OPTION_FILE + 2);
  size_t size = 0;
  long got;
  while ((got = RZ_SYSCALL(read, fd, text + size, LARGEST_OPTION_FILE + 1 - size)) > 0 ||
         got == -EINTR)
    size += got > 0 ? got : 0;
  RZ_SYSCALL(close, fd);
  if (got < 0)
    RZ_FAIL(source, ": cannot read the file of options ", path, ".");
  if (size > LARGEST_OPTION_FILE)
    RZ_FAIL(source, ": the file of options ", path, " is larger than the limit of 1 MiB.");
  return rz_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text;
}
