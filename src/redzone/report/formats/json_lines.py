"""Findings as JSON, one object a line. Fields that don't apply are left out."""

import json
from collections.abc import Iterable
from functools import lru_cache

from redzone.report.finding import (
    Access,
    Finding,
    Frame,
    Lock,
    Region,
    Span,
    Stack,
    Step,
    Thread,
    location_in,
)
from redzone.report.merge import fingerprint
from redzone.report.records import FINGERPRINT_VERSION, JSON_SCHEMA, Fields
from redzone.report.source import line_without_literals, source_line


def render(findings: Iterable[Finding]) -> str:
    encode = json.JSONEncoder(check_circular=False).encode
    return "".join(encode(fields_of(finding)) + "\n" for finding in findings)


def with_literals_escaped(document: str, findings: list[Finding]) -> str:
    """The same JSON, in which no pattern matches a string literal of a quoted line."""
    frames = {frame for finding in findings for stack in finding.stacks() for frame in stack}
    frames |= {f.region.declared for f in findings if f.region and f.region.declared}
    for frame in frames:
        if frame.text and line_without_literals(frame) != source_line(frame):
            units = frame.text.encode("utf-16-be").hex(" ", 2).split()
            escaped = "".join(f"\\u{unit}" for unit in units)
            document = document.replace(json.dumps(frame.text), f'"{escaped}"')
    return document


def present(**fields: object) -> Fields:
    return {name: value for name, value in fields.items() if value or value == 0}


def _hex(address: int | None) -> str | None:
    return None if address is None else hex(address)


@lru_cache(4096)
def _frame(frame: Frame | None) -> Fields | None:
    if frame is None:
        return None
    return present(
        file=frame.file,
        line=frame.line or None,
        column=frame.column or None,
        function=frame.function,
        module=frame.module,
        offset=hex(frame.offset) if frame.module else None,
        build_id=frame.build_id,
        text=frame.text,
        repeat=frame.repeat or None,
        system=frame.in_system_header or None,
    )


def _stack(stack: Stack) -> list[Fields | None]:
    return [_frame(frame) for frame in stack]


def _thread(thread: Thread | None) -> Fields | None:
    if thread is None or not (thread.id or thread.name):
        return None
    return present(
        id=thread.id, name=thread.name, parent=thread.parent, created=_stack(thread.created)
    )


def _span(span: Span) -> Fields:
    return {"address": hex(span.address), "size": span.size}


def _access(side: Access) -> Fields:
    return present(
        access=side.access,
        size=side.size,
        address=_hex(side.address),
        via=side.via,
        atomic=side.is_atomic or None,
        location=_frame(location_in(side.stack)),
        stack=_stack(side.stack),
        thread=_thread(side.thread),
        locks=[*map(_lock, side.locks)],
    )


def _lock(lock: Lock) -> Fields:
    return present(
        address=_hex(lock.address),
        shared=lock.is_shared or None,
        destroyed=lock.is_destroyed or None,
        taken=_stack(lock.taken),
        made=_stack(lock.made),
        region=lock.region and _region(lock.region),
        **{"global": _frame(lock.global_at)},
    )


def _step(step: Step) -> Fields:
    return present(
        thread=_thread(step.thread),
        holds=step.holds and _lock(step.holds),
        wants=step.wants and _lock(step.wants),
        joins=_stack(step.joins),
    )


def _region(region: Region) -> Fields:
    return present(
        kind=region.kind,
        begin=hex(region.begin),
        size=region.size,
        name=region.name,
        declared=_frame(region.declared),
        allocator=region.allocator,
        alignment=region.alignment,
        freed=region.is_freed if region.kind == "heap" else None,
        allocated=_frame(location_in(region.allocation_stack)),
        allocation_stack=_stack(region.allocation_stack),
        allocation_thread=_thread(region.allocation_thread),
        freed_at=_frame(location_in(region.free_stack)),
        free_stack=_stack(region.free_stack),
        free_thread=_thread(region.free_thread),
    )


def fields_of(finding: Finding) -> Fields:
    leak = finding.leak
    return present(
        tool="redzone",
        schema=JSON_SCHEMA,
        mode=finding.mode,
        error=finding.kind,
        check=finding.check,
        message=finding.message,
        access=finding.access,
        size=finding.size,
        address=_hex(finding.address),
        first_invalid=_hex(finding.first_invalid),
        via=finding.via,
        atomic=finding.is_atomic or None,
        nonblocking=finding.nonblocking,
        access_type=finding.access_type,
        object_type=finding.object_type,
        use=finding.use,
        offset=finding.offset,
        unchecked_libraries=[*finding.unchecked_libraries],
        tags=finding.tags and finding.tags._asdict(),
        alignment=finding.alignment,
        source=finding.source and _span(finding.source),
        signal=finding.signal,
        count=leak and leak.count,
        indirect=leak and leak.indirect,
        location=_frame(finding.location),
        stack=_stack(finding.stack),
        previous=finding.previous and _access(finding.previous),
        locks=[*map(_lock, finding.locks)],
        cycle=[*map(_step, finding.cycle)],
        cycle_length=finding.cycle_length or None,
        problem=finding.problem,
        other_thread=finding.other_thread
        and (_thread(finding.other_thread) or {"id": 0, "parent": 0}),
        handled_signal=finding.handled_signal,
        descriptor=finding.descriptor,
        shared_by=finding.shared_by,
        region=finding.region and _region(finding.region),
        **{
            "global": finding.global_at
            and {**(_frame(finding.global_at) or {}), "pc": _hex(finding.global_address)}
        },
        related=[{"title": title, "stack": _stack(stack)} for title, stack in finding.related],
        blocks=leak and [_span(block) for block in leak.blocks],
        thread=_thread(finding.thread),
        pid=finding.pid,
        tests=[{"name": name, "mode": mode} for name, mode in finding.tests],
        reproduce=finding.reproduce,
        fingerprint=fingerprint(finding),
        fingerprint_version=None if finding.has_shallow_stacks else FINGERPRINT_VERSION,
        occurrences=finding.occurrences if finding.occurrences > 1 else None,
    )
