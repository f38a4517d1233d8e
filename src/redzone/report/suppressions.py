"""Rules for findings that are known and accepted, in the syntax of clang's sanitizers."""

from collections.abc import Iterable
from pathlib import Path

from redzone.errors import warn
from redzone.report.finding import UNDEFINED, Finding
from redzone.report.undefined import CHECKS
from redzone.report.wording import KINDS
from redzone.rules import Line, read_lines

_KINDS = {"leak", "odr_violation", "undefined", "vptr_check", *CHECKS}
# One file may serve several sanitizers.
_OF_OTHER_SANITIZERS = {
    "race", "race_top", "mutex", "thread", "signal", "deadlock", "called_from_lib",
    "call-stack-contains", "function-name-matches",
}  # fmt: skip
_OF_MEMORY_ERRORS = {
    "interceptor_name", "interceptor_via_fun", "interceptor_via_lib", "alloc_dealloc_mismatch",
}  # fmt: skip


def read_suppressions(path: Path) -> list[Line]:
    return read_lines(path, "suppression file")


class Suppressions:
    def __init__(self, lines: Iterable[Line]) -> None:
        self._patterns: dict[str, list[str]] = {}
        for line in lines:
            kind, pattern = line.split("leak:libfoo.so")
            if kind in _KINDS:
                self._patterns.setdefault(kind, []).append(pattern)
            elif kind in _OF_MEMORY_ERRORS:
                warn(f"{line.where}: {kind} has no effect, as memory errors can't be suppressed.")
            elif kind in KINDS and kind != "memory-leak":
                raise line.error("memory errors can't be suppressed. Use an ignore list")
            elif kind not in _OF_OTHER_SANITIZERS:
                raise line.error("a rule starts with leak:, odr_violation: or a UBSan check")

    def cover(self, finding: Finding) -> bool:
        frames = finding.stack if finding.leak else finding.stack[:1]
        names = {name for frame in frames for name in (frame.function, frame.file, frame.module)}
        if finding.leak:
            return self._match(["leak"], names)
        if finding.kind == UNDEFINED:
            groups = ["undefined", finding.check, finding.check.rpartition("-")[0]]
            return self._match(groups, names) or (
                finding.check == "vptr" and self._match(["vptr_check"], {finding.message})
            )
        if finding.kind == "odr-violation" and finding.region:
            return self._match(["odr_violation"], {finding.region.name})
        return False

    def _match(self, kinds: list[str], names: set[str]) -> bool:
        patterns = (pattern for kind in kinds for pattern in self._patterns.get(kind, ()))
        return any(matches(pattern, name) for pattern in patterns for name in names if name)


def matches(pattern: str, name: str) -> bool:
    """A substring, where * is any text, and ^ and $ tie it to the start and to the end."""
    start, end = "\0" * pattern.startswith("^"), "\0" * pattern.endswith("$")
    parts = f"{start}{pattern.removeprefix('^').removesuffix('$')}{end}".split("*")
    text, position = f"\0{name}\0", 0
    for part in parts:
        if (position := text.find(part, position)) < 0:
            return False
        position += len(part)
    return True
