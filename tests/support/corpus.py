"""The programs of tests/corpus: what their headers say, and how to build and judge them."""

import re
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import CC, CXX, TESTS, assert_clean, findings_in, run, succeed

CORPUS = TESTS / "corpus"


@dataclass(frozen=True)
class Case:
    path: Path
    level: str

    def __str__(self):
        return f"{self.path.parent.name}/{self.path.name}{self.level}"

    def header(self, name):
        return header(self.path, name)

    @property
    def kinds(self):
        return set(self.header("expect").split("|")) - {"clean"}

    @property
    def runs(self):
        return [[variant] for variant in self.header("variants").split()] or [[]]

    def bug_lines(self, arguments):
        marker = re.compile(rf"// BUG( {re.escape(''.join(arguments))})?$")
        return [
            n for n, line in enumerate(self.path.read_text().splitlines(), 1) if marker.search(line)
        ]

    def build(self, compilers, *extra):
        if "-lbsd" in self.header("flags") and not Path("/usr/include/bsd").exists():
            pytest.skip("libbsd-dev is not installed")
        compiler = compilers[self.path.suffix == ".cpp"]
        flags = [f for f in self.header("flags").split() if f != "--strict" or compilers == OURS]
        flags = [flag.replace("CORPUS", str(CORPUS)) for flag in flags]
        succeed(
            *compiler,
            "-g",
            "-w",
            self.level,
            f"-I{CORPUS}",
            *extra,
            self.path,
            *flags,
            "-o",
            "program",
        )
        return "./program"


def header(path, name):
    match = re.search(rf"^// {name}: (.*)", path.read_text(), re.MULTILINE)
    return match[1] if match else ""


CASES = [
    Case(path, level)
    for path in sorted(CORPUS.glob("*/*.c*"))
    if path.parent.name != "parts"
    for level in (header(path, "levels") or "-O0 -O2").split()
]
BUGGY = [case for case in CASES if case.kinds]
OURS = ([CC], [CXX])


def assert_bug_is_found(case, *flags):
    program = case.build(OURS, *flags)
    for arguments in case.runs:
        done = run(
            program, *arguments, REDZONE_FORMAT="json", REDZONE_OPTIONS=case.header("options")
        )
        findings = findings_in(done.stderr)
        assert findings, (arguments, done.returncode, done.stderr)
        kind, location = findings[0]["error"], findings[0]["location"]
        own = [
            frame.get("line")
            for frame in findings[0]["stack"]
            if frame.get("file") == str(case.path)
        ]
        assert kind in case.kinds, arguments
        assert own and own[0] in case.bug_lines(arguments), (arguments, location)
        assert location["file"].startswith(str(TESTS))
        assert done.returncode == (1 if kind == "memory-leak" else -signal.SIGABRT)


def assert_twin_is_clean(case, *flags):
    program = case.build(OURS, "-DFIXED", *flags)
    for arguments in case.runs:
        assert_clean(program, *arguments, REDZONE_OPTIONS=case.header("options"))
