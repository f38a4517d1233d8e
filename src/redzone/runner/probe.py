"""Tries a mode on a planted bug, since nothing less shows that all of its parts work here."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from redzone.modes import MSAN, Mode
from redzone.report import test_log
from redzone.toolchain.ldc import present_ldc

LANGUAGES = {"c": "C", "c++": "C++", "d": "D"}
MSAN_AND_CXX = "it needs all code checked, and the C++ library is not. Name the mode to try anyway."

_HELPERS = """
    void *malloc(unsigned long);
    void *touch(void *n) { *(int *)n = 0; return 0; }
    void *process(int n) __attribute__((nonblocking)) { return malloc(n); }
"""
_OVERFLOW = "return ((char *)malloc(16))[15 + n];", "heap-buffer-overflow"
# By the first of a mode's sanitizers: the body of a `main` with one bug, and its kind.
_PLANTED_BUGS = {
    "address": _OVERFLOW,
    "leak": ("for (n = 0; n < 9; n++) *(volatile char *)malloc(1) = 0;", "memory-leak"),
    "thread": (
        "unsigned long t; int pthread_create(void *, void *, void *(*)(void *), void *);"
        "int pthread_join(unsigned long, void **);"
        "pthread_create(&t, 0, touch, &n); touch(&n); pthread_join(t, 0);",
        "data race",
    ),
    "hwaddress": _OVERFLOW,
    "memtag": _OVERFLOW,
    "": ("void free(void *); char *p = malloc(1); free(p); return *p;", "use-after-free"),
    "realtime": ("process(n);", "unsafe-library-call"),
    "type": ("float f = n; return *(int *)&f & 0;", "type-aliasing-violation"),
    "undefined": ("return n + 2147483647;", "undefined-behavior"),
    "memory": ("int *p = malloc(4); if (*p) return 3;", "use-of-uninitialized-value"),
}
_D_PROGRAM = """
    import core.memory, core.thread, redzone;
    __gshared int total;
    @nonblocking int* make() { return new int; }
    int main() {
        auto other = new Thread({ total++; }).start(); total++; other.join();
        auto p = make(); GC.free(p); return *p & 0;
    }
"""
_WOULD_HIDE_THE_BUG = ("SAN_OPTIONS", "SCUDO_OPTIONS", "_SUPPRESSIONS", "_IGNORELIST")
_D_KINDS = {"race": "data race", "realtime": "unsafe-library-call"}


def problem_with(mode: Mode, language: str, target: str = "") -> str:
    """Empty if there is none."""
    if language == "d":
        if not mode.not_for_d and not present_ldc():
            return "no LDC yet. `redzone run` installs one for its first D file."
        kind = _D_KINDS.get(mode.name, "use-after-free")
        return _try(mode, target, "planted.d", _D_PROGRAM, kind)
    if language == "c++" and mode == MSAN:
        return MSAN_AND_CXX
    body, kind = _PLANTED_BUGS[mode.sanitizers.partition(",")[0]]
    if language == "c++":  # the checks are C's, so what can be missing is the library
        program = "#include <string>\nint main() { return std::string(20, 0)[1]; }"
        return _try(mode, target, "plain.cpp", program, "")
    program = f"{_HELPERS} int main(int n, char **v) {{ {body} }}"
    return _try(mode, target, "planted.c", program, kind)


def _try(mode: Mode, target: str, name: str, program: str, kind: str) -> str:
    """With no `kind`, the program must run cleanly."""
    ours = {
        "REDZONE_OPTIONS": "sample_rate=1",
        "REDZONE_FORMAT": "text",
        test_log.VARIABLE: os.devnull,
    }
    kept = {k: v for k, v in os.environ.items() if not k.endswith(_WOULD_HIDE_THE_BUG)}
    with tempfile.TemporaryDirectory(prefix="redzone-") as scratch:
        Path(scratch, name).write_text(program)
        flags = [f"--mode={mode.name}", *[f"--target={target}"] * bool(target)]
        done = subprocess.run(
            [sys.executable, "-P", "-m", "redzone", "run", *flags, Path(scratch, name)],
            env=kept | ours, stdin=subprocess.DEVNULL,
            capture_output=True, text=True, errors="replace", check=False,
        )  # fmt: skip
    if kind in done.stderr if kind else not done.returncode:
        return ""
    lines = [line for line in done.stderr.splitlines() if "error" in line.lower()]
    cause = [*lines, "a planted bug was not found."][0]
    return cause.removeprefix("redzone: ").removeprefix("error: ")
