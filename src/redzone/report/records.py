"""Turns the raw records that a runtime writes into findings."""

import os
from collections.abc import Iterator
from typing import Any

from redzone.errors import RedzoneError
from redzone.report.finding import Finding, Frame, Leak, Region, Span, Stack, Thread
from redzone.report.symbols import Symbolizer

Record = dict[str, Any]

VERSION_KEY = "redzone_record"
STACK_TRACE = "stack-trace"  # in place of a kind, when the program asks to see its stack
_VERSION = 1
_LISTED_BLOCKS = 10
_START_UP = {
    "_start",
    "__libc_start_main",
    "__libc_start_call_main",
    "start_thread",
    "clone",
    "clone3",
}
_FRAMES_OF_A_SITE = 3


def findings_from(records: list[Record], symbolizer: Symbolizer) -> list[Finding]:
    for record in records:
        if record[VERSION_KEY] != _VERSION:
            raise RedzoneError(
                f"a record has version {record[VERSION_KEY]}. Upgrade redzone to read it."
            )
    symbolizer.learn(frame for record in records for frame in _raw_frames(record))
    return _merge_leaks([_Reader(symbolizer).finding(record) for record in records])


def _raw_frame(raw: Record) -> Frame:
    return Frame(
        module=raw["module"], offset=int(raw["offset"], 16), build_id=raw.get("build_id", "")
    )


def _raw_frames(value: object) -> Iterator[Frame]:
    if isinstance(value, dict) and "module" in value:
        yield _raw_frame(value)
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _raw_frames(part)


def _address(text: str | None) -> int | None:
    return None if text is None else int(text, 16)


def _span(raw: Record) -> Span:
    return Span(int(raw["address"], 16), raw["size"])


class _Reader:
    def __init__(self, symbolizer: Symbolizer) -> None:
        self._symbolizer = symbolizer

    def finding(self, record: Record) -> Finding:
        is_leak = "count" in record
        return Finding(
            mode=record["mode"],
            kind=record["error"],
            stack=self._stack(record["stack"], record.get("place", [])),
            pid=record["pid"],
            thread=self._thread(record.get("thread")),
            access=record.get("access", ""),
            via=record.get("via", "")
            .removeprefix("__isoc99_")
            .removeprefix("__isoc23_")
            .removeprefix("__")
            .removesuffix("_chk"),
            address=_address(record.get("address")),
            size=record.get("size"),
            first_invalid=_address(record.get("first_invalid")),
            alignment=record.get("alignment"),
            source=_span(record["source"]) if "source" in record else None,
            signal=record.get("signal", ""),
            region=self._region(record["region"]) if "region" in record else None,
            leak=Leak(record["count"], record["indirect"], [*map(_span, record["blocks"])])
            if is_leak
            else None,
        )

    def _stack(self, raw_frames: list[Record], place: list[Record] | None = None) -> Stack:
        """A `place` says where in the first frame the access is, when its check is elsewhere."""
        raw = [_raw_frame(frame) for frame in raw_frames]
        expanded = [self._symbolizer.expand(frame) for frame in raw]
        if place:
            expanded[:1] = [tuple(self._place(step, raw[0] if raw else Frame()) for step in place)]
        frames = [frame for group in expanded for frame in group]
        names = [frame.function for frame in frames]
        if "main" in names:
            del frames[len(names) - names[::-1].index("main") :]
        while len(frames) > 1 and (
            frames[-1].function in _START_UP or "/libc.so" in frames[-1].module
        ):
            frames.pop()
        return tuple(frames)

    def _place(self, place: Record, frame: Frame) -> Frame:
        return frame._replace(
            function=self._symbolizer.demangle(place.get("function", "")),
            file=os.path.normpath(place["file"]) if "file" in place else "",
            line=place["line"],
            column=place["column"],
        )

    def _thread(self, raw: Record | None) -> Thread | None:
        return Thread(raw["id"], raw["parent"], self._stack(raw["created"])) if raw else None

    def _region(self, raw: Record) -> Region:
        return Region(
            kind=raw["kind"],
            begin=int(raw["begin"], 16),
            size=raw["size"],
            name=self._symbolizer.demangle(raw.get("name", "")),
            declared=self._place(raw["declared"][0], Frame()) if "declared" in raw else None,
            allocator=raw.get("allocator", ""),
            alignment=raw.get("alignment"),
            is_freed=raw.get("freed", False),
            allocation_stack=self._stack(raw.get("allocation_stack", [])),
            allocation_thread=self._thread(raw.get("allocation_thread")),
            free_stack=self._stack(raw.get("free_stack", [])),
            free_thread=self._thread(raw.get("free_thread")),
        )


def _merge_leaks(findings: list[Finding]) -> list[Finding]:
    """Unrolling and recursion give one leaking site many stacks. Direct leaks come first."""
    sites: dict[object, tuple[Finding, Leak]] = {}
    for finding in findings:
        if not (leak := finding.leak):
            continue
        first, total = sites.setdefault((finding.pid, _site_of(finding.stack)), (finding, leak))
        if first is not finding:
            first.size = (first.size or 0) + (finding.size or 0)
            total.count += leak.count
            total.indirect += leak.indirect
            total.blocks = (total.blocks + leak.blocks)[:_LISTED_BLOCKS]
    ordered = sorted(
        sites.values(), key=lambda site: (site[1].indirect == site[1].count, -(site[0].size or 0))
    )
    return [finding for finding in findings if not finding.leak] + [
        finding for finding, _ in ordered
    ]


def _site_of(stack: Stack) -> object:
    """Its first few functions of the program's own, each at its innermost line."""
    lines: dict[object, object] = {}
    for frame in [frame for frame in stack if not frame.is_system] or stack:
        lines.setdefault(frame.function or frame.offset, (frame.file, frame.line or frame.offset))
    return tuple(lines.items())[:_FRAMES_OF_A_SITE]
