"""Running our commands, clang and the programs that they build."""

import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from redzone.toolchain import machines
from redzone.toolchain.find import find_toolchain
from redzone.toolchain.install import install

TESTS = Path(__file__).resolve().parent.parent
ROOT = TESTS.parent
BIN = Path(sys.executable).parent
REDZONE, CC, CXX = (str(BIN / name) for name in ("redzone", "redzone-cc", "redzone-c++"))
LDC = str(BIN / "redzone-ldc2")
CLANG = find_toolchain().command()
CLANGXX = find_toolchain().command(cxx=True)
AARCH64 = "--target=aarch64-linux-gnu"

at_one_level = pytest.mark.one_of(r"-O\d")

# Valid only when it is given an argument.
OVERFLOW = """
    #include <stdlib.h>
    int main(int count, char **words) {
      volatile char *block = malloc(count);
      block[1] = 0;
      free((void *)block);
    }
"""

# Two bugs, the first in a loop, and a leak.
SEVERAL = """
    #include <stdlib.h>
    void *volatile lost;
    static void fill(volatile char *block, int size) {
      for (int i = 0; i < size + 4; i++)
        block[i] = 0;
    }
    int main(void) {
      volatile char *block = malloc(8);
      fill(block, 8);
      free((void *)block);
      lost = malloc(5);
      lost = 0;
      return block[1] & 0;
    }
"""
SEVERAL_KINDS = ["heap-buffer-overflow", "use-after-free", "memory-leak"]
GO_ON = {"REDZONE_OPTIONS": "halt_on_error=0"}

# No descriptor can be opened, so the reporter cannot be started.
SANDBOXED = """
    #include <stdlib.h>
    #include <sys/resource.h>
    int main(void) {
      setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
      return ((volatile char *)malloc(1))[1];
    }
"""

LEAKS = """
    #include <stdlib.h>
    void *volatile last;
    void **make_list(void) { return malloc(8); }
    void adopt(void **list) { *list = malloc(9); }
    void lose_one(void) { last = malloc(7); last = 0; }
    void deep(int depth) { depth ? deep(depth - 1) : lose_one(); }
    void outermost(void) { deep(20); }
    int main(void) { adopt(make_list()); outermost(); }
"""

TWO_FAULTS = """
    #include <limits.h>
    volatile int most = INT_MAX, v;
    void add(void) { v = most + 1; }
    int main(void) { add(); add(); v = 1 << most; }
"""

# The tests must pass with only Python and gcc. .ci/run installs these too.
OPTIONAL_TOOLS = {
    "afl-clang-fast",
    "autoconf",
    "cargo",
    "ccache",
    "chromium",
    "cmake",
    "distccd",
    "gdb",
    "git",
    "make",
    "meson",
    "npm",
    "strace",
}

ASAN_KINDS = {
    "heap-use-after-free": "use-after-free",
    "attempting double-free": "double-free",
    "attempting free": "invalid-free",
    "stack-buffer-underflow": "stack-buffer-overflow",
    "dynamic-stack-buffer-overflow": "stack-buffer-overflow",
    "detected memory leaks": "memory-leak",
    "requested allocation size": "allocation-too-big",
    "calloc parameters overflow": "allocation-too-big",
    "SEGV": "deadly-signal",
    "FPE": "deadly-signal",
    "BUS": "deadly-signal",
}


def need(tool):
    """The path of one of the optional tools."""
    return shutil.which(tool) or pytest.skip(f"{tool} is not installed")


def from_conda_forge(tool):
    return install(f"test-{tool}", tool, [tool]) / "bin" / tool


def run(*command, stdin=None, timeout=300, **variables):
    """A variable set to None is removed."""
    for tool in OPTIONAL_TOOLS.intersection(map(str, command[:1])):
        need(tool)
    environment = {k: str(v) for k, v in (os.environ | variables).items() if v is not None}
    return subprocess.run(
        [str(word) for word in command],
        input=stdin or "", env=environment, timeout=timeout,
        capture_output=True, text=True, errors="replace", check=False,
    )  # fmt: skip


def succeed(*command, **variables):
    done = run(*command, **variables)
    assert done.returncode == 0, done.stderr
    return done


def write(name, text):
    path = Path(name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"))
    return path


def build(text, *flags, name="main.c"):
    source = write(name, text)
    program = source.with_suffix("")
    succeed(CC if name.endswith(".c") else CXX, "-g", "-w", source, *flags, "-o", program)
    return program


def emulated(program):
    """The command that runs a program, under qemu if it needs that."""
    machine = machines.machine_of(str(program))
    return [program] if machine == machines.host() else machines.emulated(machine, [program], {})


def findings_in(stderr):
    return [json.loads(line) for line in stderr.splitlines() if line.startswith('{"tool"')]


def findings_of(*command, **variables):
    return findings_in(run(*command, REDZONE_FORMAT="json", **variables).stderr)


def kinds_of(findings):
    return [finding["error"] for finding in findings]


def only_finding(*command, **variables):
    (finding,) = findings_of(*command, **variables)
    return finding


def assert_clean(*command, **variables):
    done = run(*command, **variables)
    assert (done.returncode, done.stderr) == (0, "")
    return done


def assert_refused(done, *words, status=1):
    """One line of ours on stderr, which has these words."""
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    (message,) = [
        line
        for line in done.stderr.splitlines()
        if line.startswith("redzone: ") and "installing" not in line
    ]
    assert all(word in message for word in words), message


def asan_kind(stderr):
    """What ASan reported, under our name for it."""
    headline = re.search(r"ERROR: (?:Address|Leak)Sanitizer: (.*)", stderr)
    if not headline:
        return None
    if "param-overlap" in headline[1]:
        return "param-overlap"
    renamed = (ours for theirs, ours in ASAN_KINDS.items() if headline[1].startswith(theirs))
    return next(renamed, headline[1].split()[0].rstrip(":"))


def assert_overflows(*command, **variables):
    """It ends with the finding that OVERFLOW has."""
    finding = only_finding(*command, **variables)
    assert finding["error"] == "heap-buffer-overflow"
    return finding


def with_reporter(program, script):
    """Put a script in the place of the Python that the program starts."""
    write("reporter", f"#!/bin/sh\n{script}\n").chmod(0o755)
    python = re.escape(bytes(BIN / "python")) + rb"[\d.]*\0"  # a venv has it under several names
    contents, count = re.subn(
        python, lambda found: b"./reporter".ljust(len(found[0]), b"\0"), program.read_bytes()
    )
    assert count
    program.write_bytes(contents)
    return program
