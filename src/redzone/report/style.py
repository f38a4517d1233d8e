"""What clang's options change in the text of a report, for the tools that parse it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from redzone.errors import printable
from redzone.report.finding import Finding

_SUMMARY = re.compile(r"^SUMMARY: .*\n", re.MULTILINE)
_PID = re.compile(r"^==(?=\d+==)", re.MULTILINE)


class Style(NamedTuple):
    """Each field but the last is the option of that name."""

    strip_path_prefix: str = ""
    dedup_token_length: int = 0
    print_summary: bool = True
    color: str = "auto"
    program: str = ""  # its name, if log_exe_name is set

    def apply(self, text: str, findings: list[Finding]) -> str:
        """`text` has a summary for each finding, and then one for all leaks."""
        groups = iter([*([f] for f in findings if not f.leak), [f for f in findings if f.leak]])

        def ending(summary: re.Match[str]) -> str:
            return "".join(self._tokens(next(groups, []))) + summary[0] * self.print_summary

        text = _SUMMARY.sub(ending, text)
        if self.program:
            text = _PID.sub(lambda _: f"=={printable(self.program)}==", text)
        return self._without_prefix(text, findings) if self.strip_path_prefix else text

    def _tokens(self, findings: list[Finding]) -> Iterator[str]:
        for stack in (stack for finding in findings for stack in finding.stacks()):
            if names := [frame.function for frame in stack[: self.dedup_token_length]]:
                yield printable(f"DEDUP_TOKEN: {'--'.join(names)}") + "\n"

    def _without_prefix(self, text: str, findings: list[Finding]) -> str:
        """As in clang, a path loses all up to the end of the prefix, wherever that stands."""
        frames = [frame for finding in findings for stack in finding.stacks() for frame in stack]
        frames += [f.region.declared for f in findings if f.region and f.region.declared]
        paths = {
            path for f in frames for path in (f.file, f.module) if self.strip_path_prefix in path
        }
        if not paths:
            return text
        any_path = "|".join(map(re.escape, sorted(paths, key=len, reverse=True)))
        return re.sub(
            any_path,
            lambda path: path[0].partition(self.strip_path_prefix)[2].removeprefix("./"),
            text,
        )


PLAIN = Style()
