"""Rows tell a checker of descriptors, static buffers and calls that no signal handler may make."""

import shutil
import sys
from pathlib import Path

from support import ROOT, succeed, write

CHECKER = """
    // Prints what it hears.
    #include "base/system.h"
    #include "events.h"

    static void echo(const char *what, const char *via) {
      for (const char *const *word = (const char *[]){what, via, " ", 0}; *word; word++)
        RZ_SYSCALL(write, 1, *word, rz_strlen(*word));
    }
    void echo_on_descriptor_used(const char *via, int fd) { echo("uses:", via); }
    void echo_on_descriptor_opened(const char *via, int fd) { echo("opens:", via); }
    void echo_on_descriptors_closing(const char *via, unsigned a, unsigned b) {
      echo("closes:", via);
    }
    void echo_on_static_written(const char *via, uintptr_t at, size_t n) { echo("static:", via); }
    void echo_on_signal_unsafe_call(const char *via) { echo("unsafe:", via); }
"""
PROGRAM = """
    #include <fcntl.h>
    #include <stdio.h>
    #include <string.h>
    #include <time.h>
    #include <unistd.h>
    int main(void) {
      char text[9];
      write(1, "[ ", 2);
      int fd = openat(AT_FDCWD, "main.c", O_RDONLY);
      open("missing", O_RDONLY);
      lseek(fd, 0, SEEK_SET);
      close(fd);
      fclose(fopen("main.c", "r"));
      gmtime(&(time_t){0});
      snprintf(text, sizeof text, "%d", fd);
      strtok(text, ",");
      write(1, "]", 1);
    }
"""
HEARD = """
    opens:openat uses:lseek closes:close unsafe:fopen opens:fopen unsafe:fclose closes:fclose
    unsafe:gmtime static:gmtime unsafe:strtok static:strtok uses:write
"""


def test_checker_hears_each_kind():
    package = Path(shutil.copytree(ROOT / "src" / "redzone", "redzone"))
    write("redzone/runtime/checkers/echo/echo.c", CHECKER)
    table = package / "modes.py"
    table.write_text(table.read_text().replace('("leaks", "undefined")', '("leaks", "echo")'))
    compiler = "from redzone.cli.compilers import cc; cc()"
    succeed(sys.executable, "-c", compiler, "--mode=leak", "-w", write("main.c", PROGRAM))
    heard = succeed("./a.out").stdout.partition("[")[2].partition("]")[0]
    assert heard.split() == HEARD.split()
