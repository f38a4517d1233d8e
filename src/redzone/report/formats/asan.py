"""Findings under clang's names, which are all that CTest, ClusterFuzz and IDEs recognise."""

from collections.abc import Iterable, Iterator

from redzone.errors import printable
from redzone.modes import DEFAULT, MODES
from redzone.report import concurrency, wording
from redzone.report.finding import (
    ALIASING,
    BLOCKING_CALL,
    DEADLOCK,
    INVERSION,
    MUTEX_MISUSE,
    RACE,
    SPOILT_ERRNO,
    THREAD_LEAK,
    UNDEFINED,
    UNSAFE_CALL,
    UNSAFE_IN_HANDLER,
    Finding,
    Frame,
    Region,
    Stack,
    Thread,
)

_RULE = "=" * 65
_NAMES = {
    "use-after-free": "heap-use-after-free",
    RACE: "data race",
    INVERSION: "lock-order-inversion (potential deadlock)",
    THREAD_LEAK: "thread leak",
    UNSAFE_IN_HANDLER: "signal-unsafe call inside of a signal",
    SPOILT_ERRNO: "signal handler spoils errno",
    "invalid-free": "bad-free",
    "allocation-too-big": "allocation-size-too-big",
    "invalid-size-query": "bad-malloc_usable_size",
    "memory-limit-exceeded": "rss-limit-exceeded",
}
_NAMES_OF_PROBLEMS = {
    "double-lock": "double lock of a mutex",
    "bad-unlock": "unlock of an unlocked mutex (or by a wrong thread)",
    "bad-read-lock": "read lock of a write locked mutex",
    "bad-read-unlock": "read unlock of a write locked mutex",
    "destroy-locked": "destroy of a locked mutex",
    "invalid-mutex": "use of an invalid mutex (e.g. uninitialized or destroyed)",
    "held-in-wrong-context": "mutex held in the wrong context",
}


def render(findings: list[Finding]) -> str:
    lines: list[str] = []
    for finding in findings:
        if finding.previous:
            lines += _race(finding)
        elif not finding.leak:
            lines += _OF_OTHER_SANITIZERS.get(finding.kind, _error)(finding)
    lines += _leaks([finding for finding in findings if finding.leak])
    return "".join(printable(line) + "\n" for line in lines)


def summary(finding: Finding) -> str:
    """The line with which clang's sanitizer would end its report."""
    is_tagged = finding.mode in ("tag", "mte") and finding.access in ("read", "write")
    name = "tag-mismatch" if is_tagged and not finding.signal else _name(finding)
    return f"SUMMARY: {_tool(finding)}: {name}{_summary(finding.location)}"


def summary_of_leaks(findings: list[Finding]) -> str:
    size, count = sum(f.size or 0 for f in findings), sum(f.leak.count for f in findings if f.leak)
    return f"SUMMARY: {_tool(findings[0])}: {size} byte(s) leaked in {count} allocation(s)."


def _tool(finding: Finding) -> str:
    if finding.kind == UNDEFINED:
        return "UndefinedBehaviorSanitizer"
    return "MemorySanitizer" if finding.use else MODES.get(finding.mode, DEFAULT).clangs_tool


def _name(finding: Finding) -> str:
    if finding.kind == "deadly-signal":
        return finding.signal.removeprefix("SIG")
    if finding.kind == "param-overlap":
        return f"{finding.via}-param-overlap"
    return _NAMES_OF_PROBLEMS.get(finding.problem) or _NAMES.get(finding.kind, finding.kind)


def _error(finding: Finding) -> Iterator[str]:
    name, thread = _name(finding), _thread(finding.thread)
    address = f"{finding.address or 0:#014x}"
    # Each has " on", without which CTest does not count it.
    headline = {
        "double-free": f"attempting double-free on {address} in thread {thread}:",
        "invalid-free": f"attempting free on address which was not malloc()-ed: {address}",
        "deadly-signal": f"{name} on unknown address {address} ({thread})",
        "allocation-too-big": f"{name} on a request for {finding.size} bytes",
    }.get(finding.kind, f"{name} on address {address}")
    if finding.mode == "msan" or finding.use:
        yield f"=={finding.pid or 0}==WARNING: MemorySanitizer: {name}"
        yield from _frames(finding.stack)
        if finding.use and finding.region:
            yield from _origin(finding.region)
        yield summary(finding)
        return
    yield _RULE
    yield f"=={finding.pid or 0}==ERROR: {_tool(finding)}: {headline}"
    if finding.access in ("read", "write") and finding.size is not None:
        yield f"{finding.access.upper()} of size {finding.size} at {address} thread {thread}"
    else:
        yield wording.what_happened(finding)
    yield from _frames(finding.stack)
    if finding.region:
        yield from _region(finding, finding.region)
    yield summary(finding)


def _origin(region: Region) -> Iterator[str]:
    if region.kind == "heap":
        yield "  Uninitialized value was created by a heap allocation"
        yield from _frames(region.allocation_stack)
    else:
        local = f"'{region.name}' in the stack frame"
        yield f"  Uninitialized value was created by an allocation of {local}"
        yield from _frames((region.declared,) if region.declared else ())


def _region(finding: Finding, region: Region) -> Iterator[str]:
    address, distance, side = wording.position_in(finding, region)
    end = region.begin + region.size
    yield (
        f"{address:#014x} is located {distance} bytes {side.replace('inside', 'inside of')} "
        f"{region.size}-byte region [{region.begin:#014x},{end:#014x})"
    )
    if region.kind != "heap":
        declared = f", declared at {_position(region.declared)}" if region.declared else ""
        yield f"which is {wording.what_variable(region)}{declared}"
        return
    if region.is_freed:
        yield f"freed by thread {_thread(region.free_thread)} here:"
        yield from _frames(region.free_stack)
    lead = "previously allocated" if region.is_freed else "allocated"
    yield f"{lead} by thread {_thread(region.allocation_thread)} here:"
    yield from _frames(region.allocation_stack)


def render_race_count(races: int, others: int) -> str:
    return f"ThreadSanitizer: reported {races + others} warnings\n"


def _by(thread: Thread | None) -> str:
    return f"thread {concurrency.thread_name(thread)}" if thread and thread.id else "main thread"


def _race(finding: Finding) -> Iterator[str]:
    yield from ("=" * 18, f"WARNING: ThreadSanitizer: data race (pid={finding.pid or 0})")
    for lead, side in zip(("", "previous "), finding.sides, strict=True):
        what = f"{lead}{'atomic ' * side.is_atomic}{side.access}".capitalize()
        extent = f"of size {side.size or 1} at {side.address or 0:#014x}"
        yield f"  {what} {extent} by {_by(side.thread)}:"
        yield from _frames(side.stack)
        yield from _events(concurrency.held_by(side))
    if finding.descriptor is not None:
        yield from (f"  Location is file descriptor {finding.descriptor}", "")
    elif finding.shared_by:
        yield from (f"  Location is what all callers of {finding.shared_by} share", "")
    elif region := finding.region:
        extent = f"of size {region.size} at {region.begin:#014x}"
        if region.kind == "heap":
            yield f"  Location is heap block {extent} allocated by {_by(region.allocation_thread)}:"
            yield from _frames(region.allocation_stack)
        else:
            yield from (f"  Location is {region.kind} '{region.name}' {extent}", "")
    yield from _ending_as_tsan(finding)


def _misuse_of_threads(finding: Finding) -> Iterator[str]:
    yield from ("=" * 18, f"WARNING: ThreadSanitizer: {_name(finding)} (pid={finding.pid or 0})")
    yield f"  {wording.what_happened(finding)}:"
    yield from _frames(finding.stack)
    yield from _events(concurrency.acquisitions(finding))
    yield from _ending_as_tsan(finding)


def _events(events: Iterable[concurrency.Event]) -> Iterator[str]:
    for title, stack in events:
        yield from (f"  {title} at:", *_frames(stack))


def _ending_as_tsan(finding: Finding) -> Iterator[str]:
    yield from _events([*concurrency.origins_of_locks(finding), *finding.related])
    for thread in {thread.id: thread for thread in finding.threads() if thread.created}.values():
        creator = _by(Thread(thread.parent, 0, ()))
        yield f"  Thread {concurrency.thread_name(thread)} created by {creator} at:"
        yield from _frames(thread.created)
    yield from (summary(finding), "=" * 18)


def _undefined(finding: Finding) -> Iterator[str]:
    yield f"{_position(next(iter(finding.stack), Frame()))}: runtime error: {finding.message}"
    yield from _frames(finding.stack)
    yield f"SUMMARY: UndefinedBehaviorSanitizer: {finding.check}{_summary(finding.location)}"


def _realtime(finding: Finding) -> Iterator[str]:
    yield f"=={finding.pid or 0}==ERROR: RealtimeSanitizer: {finding.kind}"
    yield wording.what_happened(finding)
    yield from _frames(finding.stack)
    yield summary(finding)


def _aliasing(finding: Finding) -> Iterator[str]:
    address = f"{finding.address or 0:#014x}"
    yield f"=={finding.pid or 0}==ERROR: TypeSanitizer: {finding.kind} on address {address}"
    yield wording.what_happened(finding)
    yield from _frames(finding.stack)
    for title, stack in finding.related:
        yield from (f"{title} here:", *_frames(stack))
    yield summary(finding)


_OF_OTHER_SANITIZERS = {
    UNDEFINED: _undefined,
    UNSAFE_CALL: _realtime,
    BLOCKING_CALL: _realtime,
    ALIASING: _aliasing,
    **dict.fromkeys(
        (INVERSION, DEADLOCK, MUTEX_MISUSE, THREAD_LEAK, UNSAFE_IN_HANDLER, SPOILT_ERRNO),
        _misuse_of_threads,
    ),
}


def _leaks(findings: list[Finding]) -> Iterator[str]:
    leaks = [(finding, finding.leak) for finding in findings if finding.leak]
    if not leaks:
        return
    yield from (_RULE, f"=={findings[0].pid or 0}==ERROR: LeakSanitizer: detected memory leaks", "")
    for finding, leak in leaks:
        how = "Indirect" if leak.indirect == leak.count else "Direct"
        yield f"{how} leak of {finding.size} byte(s) in {leak.count} object(s) allocated from:"
        yield from _frames(finding.stack)
    yield summary_of_leaks(findings)


def _thread(thread: Thread | None) -> str:
    return f"T{thread.id if thread else 0}"


def _frames(stack: Stack) -> Iterator[str]:
    for number, frame in enumerate(stack):
        function = f"in {frame.function}" if frame.function else ""
        build = f" (BuildId: {frame.build_id})" if frame.build_id and not frame.file else ""
        yield f"    #{number} {frame.offset:#014x} {function} {_position(frame)}{build}"
    yield ""


def _position(frame: Frame) -> str:
    if not frame.file:
        return f"({frame.module}+{frame.offset:#x})"
    parts = frame.file, frame.line, frame.has_column and frame.column
    return ":".join(str(part) for part in parts if part)


def _summary(location: Frame | None) -> str:
    if not location:
        return ""
    return f" {_position(location)}" + (f" in {location.function}" if location.function else "")
