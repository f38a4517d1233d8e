// Linked into each checked shared library in place of the runtime, of which a process has only
// one. Checked code names the runtime weakly, so that --no-undefined accepts the library.
#include "config.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// Every checked object file needs this, so it cannot be linked without us by mistake.
__attribute__((visibility("hidden"))) const char RZ_MARKER = 0;

// Only the runtime of the library's own mode has this. It takes an address in the library.
extern void RZ_LOAD_HOOK(const void *inside) __attribute__((weak));

// Our plugin for pytest names the stderr that pytest has since replaced, and its inode.
static int visible_stderr(void) {
  char *rest = getenv("REDZONE_STDERR");
  int fd = rest ? (int)strtol(rest, &rest, 10) : -1;
  struct stat file;
  return rest && fstat(fd, &file) == 0 && file.st_ino == strtoul(rest, NULL, 10) ? fd
                                                                                 : STDERR_FILENO;
}

static void require_runtime(void) {
  static const char message[] =
      "redzone: a checked library was loaded into a program without the runtime. Link the "
      "program with redzone-cc in the library's mode, or start it with `redzone exec "
      "--mode " RZ_CONFIG_NAME " -- PROGRAM`. For pytest, pass `--redzone "
      "--redzone-mode=" RZ_CONFIG_NAME "`.\n";
  if (!RZ_LOAD_HOOK) {
    write(visible_stderr(), message, sizeof message - 1);
    _exit(125);
  }
  RZ_LOAD_HOOK(message);
}

// Before the constructors that register globals.
__attribute__((section(".init_array.00000"),
               used)) static void (*const first_constructor)(void) = require_runtime;

// For a mode that must forget the library's memory. It takes an address in the library.
extern void __redzone_unload(const void *inside) __attribute__((weak));

static void take_leave(void) {
  if (__redzone_unload)
    __redzone_unload(&RZ_MARKER);
}

__attribute__((section(".fini_array.00000"),
               used)) static void (*const last_destructor)(void) = take_leave;
