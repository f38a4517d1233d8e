"""Reads a finding from a raw record that a runtime wrote, or from one of our own JSON lines.

The two are alike but for their frames: a record has addresses, which naming.py then looks up.
"""

import os
from dataclasses import replace
from typing import Any

from redzone.errors import RedzoneError
from redzone.report.finding import (
    Access,
    Finding,
    Frame,
    Leak,
    Lock,
    Region,
    Span,
    Stack,
    Step,
    Tags,
    Thread,
)
from redzone.report.uninitialized import without_msan

Fields = dict[str, Any]

VERSION_KEY = "redzone_record"
STACK_TRACE = "stack-trace"  # in place of a kind, when the program asks to see its stack
RECORD_VERSION = 1
JSON_SCHEMA = 1
FINGERPRINT_VERSION = 2

# What reading raises when the fields are not ones that we wrote.
DAMAGE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


def read_findings(fields: Fields) -> list[Finding]:
    """A record of runtime/clang holds the text of a report, which may list many leaks."""
    if "report" not in fields:
        return [read_finding(fields)]
    from redzone.report.clang import parse  # noqa: PLC0415

    findings = parse(str(fields["report"]).split("\n"), str(fields["mode"]), _number(fields["pid"]))
    for finding in findings:
        finding.unchecked_libraries = without_msan(map(str, fields.get("libraries", ())))
    return findings


def read_finding(fields: Fields) -> Finding:
    is_record = VERSION_KEY in fields
    version = int(fields[VERSION_KEY if is_record else "schema"])
    if version > (RECORD_VERSION if is_record else JSON_SCHEMA):
        raise RedzoneError(f"a finding has version {version}. Upgrade redzone to read it.")
    finding = Finding(
        mode=str(fields["mode"]),
        kind=str(fields["error"]),
        stack=_placed(_stack(fields, "stack", "location"), fields.get("place", ())),
        pid=_number(fields.get("pid")),
        thread=_thread(fields.get("thread")),
        access=str(fields.get("access", "")),
        via=_public_name(fields.get("via", "")),
        address=_address(fields.get("address")),
        size=_number(fields.get("size")),
        first_invalid=_address(fields.get("first_invalid")),
        alignment=_number(fields.get("alignment")),
        source=_span(fields["source"]) if "source" in fields else None,
        signal=str(fields.get("signal", "")),
        region=_region(fields["region"]) if "region" in fields else None,
        global_at=_frame(fields["global"]) if "global" in fields else None,
        global_address=_address(fields.get("global", {}).get("pc", fields.get("first_invalid"))),
        is_atomic=bool(fields.get("atomic")),
        previous=_access(fields["previous"]) if "previous" in fields else None,
        locks=tuple(map(_lock, fields.get("locks", ()))),
        cycle=tuple(map(_step, fields.get("cycle", ()))),
        cycle_length=int(fields.get("cycle_length", 0)),
        problem=str(fields.get("problem", "")),
        other_thread=_thread(fields.get("other_thread")),
        handled_signal=_number(fields.get("handled_signal")),
        descriptor=_number(fields.get("descriptor")),
        shared_by=_public_name(fields.get("shared_by", "")),
        nonblocking=str(fields.get("nonblocking", "")),
        access_type=str(fields.get("access_type", "")),
        object_type=str(fields.get("object_type", "")),
        use=str(fields.get("use", "")),
        offset=_number(fields.get("offset")),
        unchecked_libraries=tuple(map(str, fields.get("unchecked_libraries", ()))),
        tags=_tags(fields["tags"]) if "tags" in fields else None,
        leak=_leak(fields) if "count" in fields else None,
        check=str(fields.get("check", "")),
        message=str(fields.get("message", "")),
        related=tuple((str(r["title"]), _stack(r, "stack")) for r in fields.get("related", ())),
        tests=tuple((str(test["name"]), str(test["mode"])) for test in fields.get("tests", ())),
        reproduce=str(fields.get("reproduce", "")),
        occurrences=int(fields.get("occurrences", 1)),
        has_shallow_stacks=not is_record and "fingerprint_version" not in fields,
    )
    named = (frame.function for stack in finding.stacks() for frame in stack if frame.module)
    finding.needs_names = is_record or not all(named)
    if "handler" in fields:
        from redzone.report.undefined import describe  # noqa: PLC0415

        check, finding.message = describe(fields)
        finding.check = finding.check or check  # the records of 0.1.0 do not name it
    return finding


def _public_name(function: str) -> str:
    if function.startswith("__tsan_"):
        return function
    if function.startswith("_Unwind_"):
        return "throw"
    for prefix in ("__isoc99_", "__isoc23_", "__"):
        function = function.removeprefix(prefix)
    return function.removesuffix("_chk")


def _number(value: int | None) -> int | None:
    return None if value is None else int(value)


def _address(text: str | None) -> int | None:
    return None if text is None else int(text, 16)


def _span(fields: Fields) -> Span:
    return Span(int(fields["address"], 16), int(fields["size"]))


def _tags(fields: Fields) -> Tags:
    return Tags(int(fields["pointer"]), int(fields["memory"]), (*map(int, fields["nearby"]),))


def _access(fields: Fields) -> Access:
    return Access(
        str(fields["access"]), _address(fields.get("address")), _number(fields.get("size")),
        _public_name(fields.get("via", "")), bool(fields.get("atomic")),
        _thread(fields.get("thread")), _stack(fields, "stack", "location"),
        tuple(map(_lock, fields.get("locks", ()))),
    )  # fmt: skip


def _lock(fields: Fields) -> Lock:
    region = _region(fields["region"]) if "region" in fields else None
    return Lock(
        address=_address(fields.get("address")),
        is_shared=bool(fields.get("shared")),
        is_destroyed=bool(fields.get("destroyed")),
        made=_stack(fields, "made"),
        taken=_stack(fields, "taken"),
        region=region and replace(region, allocation_thread=None, free_thread=None),
        global_at=_frame(fields["global"]) if "global" in fields else None,
    )


def _step(fields: Fields) -> Step:
    holds, wants = (_lock(fields[key]) if key in fields else None for key in ("holds", "wants"))
    return Step(_thread(fields.get("thread")), holds, wants, _stack(fields, "joins"))


def _leak(fields: Fields) -> Leak:
    blocks = [*map(_span, fields.get("blocks", ()))]
    return Leak(int(fields["count"]), int(fields.get("indirect", 0)), blocks)


def _frame(fields: Fields) -> Frame:
    get = fields.get
    return Frame(
        str(get("function", "")), str(get("file", "")), int(get("line", 0)), int(get("column", 0)),
        str(get("module", "")), int(get("offset", "0"), 16),
        bytes.fromhex(get("build_id", "")).hex(), str(get("text", "")), int(get("repeat", 0)),
        bool(get("system")),
    )  # fmt: skip


def _stack(fields: Fields, key: str, location_key: str = "") -> Stack:
    frames = fields.get(key) or ([fields[location_key]] if location_key in fields else ())
    return tuple(map(_frame, frames))


def _placed(stack: Stack, place: list[Fields]) -> Stack:
    """A `place` says where in the first frame the fault is, when its check is elsewhere."""
    if not place:
        return stack
    raw = stack[0] if stack else Frame()
    steps = (
        _place(step)._replace(module=raw.module, offset=raw.offset, build_id=raw.build_id)
        for step in place
    )
    return (*steps, *stack[1:])


def _place(fields: Fields) -> Frame:
    frame = _frame(fields)
    return frame._replace(file=frame.file and os.path.normpath(frame.file))


def _thread(fields: Fields | None) -> Thread | None:
    if not fields:
        return None
    created, name = _stack(fields, "created"), str(fields.get("name", ""))
    return Thread(int(fields["id"]), int(fields["parent"]), created, name)


def _region(fields: Fields) -> Region:
    declared = fields.get("declared")
    return Region(
        kind=str(fields.get("kind", "heap")),
        begin=int(fields.get("begin", "0"), 16),
        size=int(fields["size"]),
        name=str(fields.get("name", "")),
        declared=_place(declared[0] if isinstance(declared, list) else declared)
        if declared
        else None,
        allocator=str(fields.get("allocator", "")),
        alignment=_number(fields.get("alignment")),
        is_freed=bool(fields.get("freed")),
        allocation_stack=_stack(fields, "allocation_stack", "allocated"),
        allocation_thread=_thread(fields.get("allocation_thread")),
        free_stack=_stack(fields, "free_stack", "freed_at"),
        free_thread=_thread(fields.get("free_thread")),
    )
