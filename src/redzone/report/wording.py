"""The sentences that describe a finding, for every format that has words."""

import os
import re
from typing import NamedTuple

from redzone.report import concurrency, uninitialized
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
    UNINITIALIZED,
    UNSAFE_CALL,
    UNSAFE_IN_HANDLER,
    Access,
    Finding,
    Frame,
    Region,
    Stack,
    Tags,
    location_in,
)

_FREED_BY = {"malloc": "free", "operator new": "delete", "operator new[]": "delete[]"}
_NULL_PAGE = 4096


class Kind(NamedTuple):
    meaning: str
    advice: str


KINDS = {
    "heap-buffer-overflow": Kind(
        "An access lies outside the heap block that it was meant for.",
        "Compare the index or length with the size that was allocated.",
    ),
    "stack-buffer-overflow": Kind(
        "An access lies outside the local variable that it was meant for.",
        "Compare the index or length with the variable's size.",
    ),
    "global-buffer-overflow": Kind(
        "An access lies outside the global variable or literal that it was meant for.",
        "Compare the index or length with the variable's size.",
    ),
    "intra-object-overflow": Kind(
        "An access leaves an array member, and lands in another member.",
        "Compare the index or length with the member's own size.",
    ),
    "container-overflow": Kind(
        "An access lies in a container's storage, but outside its elements.",
        "No element lives there. Compare the index with size(), not capacity().",
    ),
    "use-after-free": Kind(
        "A heap block is used after it was freed.",
        "Free the block after its last use, or drop this pointer when it is freed.",
    ),
    "stack-use-after-scope": Kind(
        "A local variable is used after its scope has ended.",
        "Its scope has ended. Declare it in one that outlives the pointer.",
    ),
    "stack-use-after-return": Kind(
        "A local variable is used after its function has returned.",
        "Its function has returned. Copy the value, or put it on the heap.",
    ),
    "use-after-poison": Kind(
        "Memory is used that the program has marked as unusable.",
        "The program poisoned this memory itself, and has not unpoisoned it since.",
    ),
    "double-free": Kind(
        "A heap block is freed a second time.",
        "Give the block one owner, or clear the pointer when it is freed.",
    ),
    "invalid-free": Kind(
        "A pointer is freed that is not the start of a heap block.",
        "Only the pointer that an allocation returned may be freed.",
    ),
    "alloc-dealloc-mismatch": Kind(
        "A block is freed by another family of functions than allocated it.",
        "malloc goes with free, new with delete, and new[] with delete[].",
    ),
    "new-delete-type-mismatch": Kind(
        "An object is deleted with another size or alignment than it was made with.",
        "It was made as another type. Give the base a virtual destructor.",
    ),
    "odr-violation": Kind(
        "Two modules define one global variable.",
        "Both modules use the first definition. Rename one, or make it static.",
    ),
    "initialization-order-fiasco": Kind(
        "A global is used at start-up, when its own initialiser need not have run.",
        "Files are initialised in no fixed order. Make it constinit, or a function's static.",
    ),
    "invalid-pointer-pair": Kind(
        "Two pointers are ordered or subtracted that do not point into one object.",
        "Use std::less to order them, or cast both to uintptr_t.",
    ),
    "param-overlap": Kind(
        "The source and the destination of a copy overlap.",
        "This function needs separate buffers. memmove allows an overlap.",
    ),
    "memory-leak": Kind(
        "A heap block is never freed, and can no longer be reached.",
        "Nothing points to this memory at exit. Free it before its last pointer goes.",
    ),
    "deadly-signal": Kind("The program crashed.", ""),
    "stack-overflow": Kind(
        "A thread has run out of stack.",
        "Look for recursion that does not end, or for a very large local.",
    ),
    "allocation-too-big": Kind(
        "An allocation asks for more than can be granted.",
        "The size may have wrapped around, or come from a negative number.",
    ),
    "invalid-allocation-alignment": Kind(
        "An allocation asks for an alignment that its function does not allow.",
        "Use a power of two. For aligned_alloc, make the size a multiple of it.",
    ),
    "invalid-size-query": Kind(
        "The size is asked of a pointer that is not the start of a live heap block.",
        "Only the pointer that an allocation returned has a size, until it is freed.",
    ),
    "memory-limit-exceeded": Kind(
        "The process uses more memory than an option allows.",
        "heap_profile=1 shows which stacks hold it.",
    ),
    "invalid-join": Kind(
        "A thread is joined that was already joined or detached.",
        "Its handle may by now be another thread's. Join or detach each thread once.",
    ),
    "interface-misuse": Kind("A call breaks the contract of a function in <sanitizer/*.h>.", ""),
    "unknown-crash": Kind("The program has itself reported an access as invalid.", ""),
    UNINITIALIZED: Kind(
        "A branch, an address or a call depends on memory that was never written.",
        "Set the value on every path that leads here.",
    ),
    "tag-mismatch": Kind(
        "A pointer is used for memory that belongs to another object, or to none.",
        "The pointer is stale, or far outside its object. Mode address can tell which.",
    ),
    RACE: Kind(
        "Two threads access the same bytes, at least one writes, and nothing orders them.",
        "Nothing orders these two accesses. Hold one lock for both, or make both atomic.",
    ),
    INVERSION: Kind(
        "Locks are taken in opposite orders, so threads that do so at once will deadlock.",
        "Take these locks in one order everywhere, or all at once, as std::scoped_lock does.",
    ),
    DEADLOCK: Kind(
        "Threads wait for each other, so none of them can go on.",
        "Take locks in one order everywhere, and hold none that a thread needs while joining it.",
    ),
    MUTEX_MISUSE: Kind("A lock is taken, unlocked or destroyed in a state that forbids it.", ""),
    THREAD_LEAK: Kind(
        "A thread has ended and was neither joined nor detached, so its stack is never freed.",
        "Join the thread, or detach it.",
    ),
    UNSAFE_IN_HANDLER: Kind(
        "A signal handler calls a function that it may have interrupted.",
        "Set a flag or write to a pipe in the handler, and do the work outside it.",
    ),
    SPOILT_ERRNO: Kind(
        "A signal handler changes errno, which the interrupted code may be about to read.",
        "Save errno as the handler begins, and restore it before each return.",
    ),
    UNSAFE_CALL: Kind(
        "Real-time code calls a library function that may block.",
        "This call may wait for the kernel. Hand the work to another thread by a lock-free queue.",
    ),
    BLOCKING_CALL: Kind(
        "Real-time code calls a function that is marked as blocking.",
        "Call it before the real-time work starts, or from another thread.",
    ),
    ALIASING: Kind(
        "Memory is accessed as a type that it does not have, which the optimiser rules out.",
        "Copy the bytes with memcpy or std::bit_cast, or give the pointer's type may_alias.",
    ),
    UNDEFINED: Kind(
        "An operation has no defined result, so the optimiser may assume that it never happens.", ""
    ),
}

_LISTED_TESTS = 5

# For an unsafe call, by a part of its name or of its caller's. The first that fits is given.
_ADVICE_FOR_CALLS = {
    r"throw|__cxa_\w*(exception|catch)": "Throwing allocates and locks. Return an error instead.",
    r"alloc|free|memalign|GC": "Allocate before the real-time work starts, and free after it ends.",
    r"lock\b|cond_|mtx_|cnd_|sem_": (
        "Another thread may hold this up. Share the data by atomics or a lock-free queue."
    ),
}


def what_side_did(finding: Finding, side: Access) -> str:
    thread = f"on thread {concurrency.thread_name(side.thread)}"
    if finding.descriptor is not None:  # its address is only the runtime's stand-in
        return f"call of {side.via} {thread}"
    size = f" of size {side.size}" if side.size else ""
    return (
        f"{'atomic ' * side.is_atomic}{side.access.upper()}{size} at {side.address or 0:#x}"
        f"{f' in {side.via}' if side.via else ''} {thread}"
    )


def what_happened(finding: Finding) -> str:
    if finding.previous:
        race = " races with an earlier ".join(what_side_did(finding, s) for s in finding.sides)
        return ": ".join(filter(None, [race, concurrency.what_is_shared(finding)]))
    if finding.cycle or finding.problem or finding.other_thread or finding.handled_signal:
        return concurrency.what_happened(finding)
    if finding.kind in (UNSAFE_CALL, BLOCKING_CALL):
        culprit = f"{'the' if finding.nonblocking else 'a'} nonblocking function"
        return (
            f"{finding.via} may block, and is called during {culprit} {finding.nonblocking}".strip()
        )
    address = "an unknown address" if finding.address is None else hex(finding.address)
    if finding.use:
        return uninitialized.what_happened(finding)
    if finding.message:
        return finding.message + (f" ({finding.check})" if finding.check else "")
    if leak := finding.leak:
        indirect = (
            f", {leak.indirect} of them held only by other leaked blocks" if leak.indirect else ""
        )
        return f"{finding.size} byte(s) in {leak.count} block(s) leaked{indirect}"
    if finding.signal:
        action = {"jump": "a jump to", "read": "a READ at", "write": "a WRITE at"}.get(
            finding.access, "an access at"
        )
        return finding.signal + (f" on {action} {address}" if finding.address is not None else "")
    if finding.access == "free":
        stated = [
            f"{name} {value}"
            for name, value in (("size", finding.size), ("alignment", finding.alignment))
            if value
        ]
        return f"{finding.via} of {address}" + (f" with {' and '.join(stated)}" if stated else "")
    if finding.kind == "allocation-too-big":
        size = finding.size or 0
        signed = f" ({size - 2**64} as a signed number)" if size >= 2**63 else ""
        return f"{finding.via} of {size} byte(s){signed} cannot be granted"
    if finding.kind == "invalid-pointer-pair" and finding.source:
        return f"{finding.via} of {address} and {finding.source.address:#x}, in different objects"
    if finding.kind == "odr-violation":
        return f"a second definition, of {finding.size} byte(s), for the variable at {address}"
    extent = "" if finding.size is None else f" of size {finding.size}"
    sentence = f"{finding.access.upper()}{extent} at {address}"
    sentence += f" in {finding.via}" if finding.via else ""
    if finding.access_type:
        sentence += f" as '{finding.access_type}', but the memory holds '{finding.object_type}'"
    if source := finding.source:
        sentence += f" overlaps its source [{source.address:#x}, {source.address + source.size:#x})"
    return sentence


def which_tests(finding: Finding) -> str:
    named = [f"{name} ({mode})" for name, mode in finding.tests[:_LISTED_TESTS]]
    rest = len(finding.tests) - len(named)
    return f"Found by {', '.join(named)}" + f" and {rest} more" * bool(rest)


def which_tags(tags: Tags) -> str:
    middle = len(tags.nearby) // 2
    nearby = (f"[{tag:02x}]" if n == middle else f"{tag:02x}" for n, tag in enumerate(tags.nearby))
    memory = "only part of these 16 bytes has it" if tags.memory == tags.pointer else ""
    return (
        f"the pointer has tag {tags.pointer:02x}, and {memory or f'the memory {tags.memory:02x}'}. "
        f"Tags nearby: {' '.join(nearby)}"
    )


def position_in(finding: Finding, region: Region) -> tuple[int, int, str]:
    """The first bad address, and how many bytes before, inside or after the region it lies."""
    address = finding.first_invalid or finding.address or region.begin
    end = region.begin + region.size
    if address < region.begin:
        return address, region.begin - address, "before"
    if address >= end and (region.size or finding.access != "free"):
        return address, address - end, "after"
    return address, address - region.begin, "inside"


def where_in_region(finding: Finding, region: Region) -> str:
    if finding.use:
        return uninitialized.where_from(finding, region)
    address, distance, side = position_in(finding, region)
    return (
        f"{address:#x} is {distance} byte(s) {side} a {region.size}-byte region "
        f"[{region.begin:#x}, {region.begin + region.size:#x})"
    )


def events_of(finding: Finding) -> list[tuple[str, Stack]]:
    """Its stacks under their titles, its own first. That of a cycle is one of its steps."""
    verb = "Allocated" if finding.leak else "Started" if finding.kind == THREAD_LEAK else "Found"
    events = [(f"{verb} here", () if finding.cycle else finding.stack)]
    if previous := finding.previous:
        action = previous.access if finding.descriptor is None else "call"
        events.append((f"Earlier {action} here", previous.stack))
    if region := finding.region:
        events += [
            ("Freed here", region.free_stack if region.is_freed else ()),
            ("Allocated here", region.allocation_stack),
            ("Declared here", (region.declared,) if region.declared else ()),
        ]
    further = [
        *(event for side in finding.sides for event in concurrency.held_by(side)),
        *concurrency.acquisitions(finding),
        *concurrency.origins_of_locks(finding),
        *finding.related,
    ]
    events += [(f"{title[:1].upper()}{title[1:]} here", stack) for title, stack in further]
    actors = [finding.thread, previous and previous.thread, *(s.thread for s in finding.cycle)]
    for thread in {thread.id: thread for thread in actors if thread and thread.id}.values():
        events.append(
            (f"Thread {concurrency.thread_name(thread)} was started here", thread.created)
        )
    return events


def advice_for_lines(finding: Finding) -> str:
    """How to get those that its report lacks."""
    if (location := finding.location) and not location.file:
        if location.function:
            return "Compile with -g to see files and lines."
        return "Names need llvm-symbolizer, and a program built with -g and not stripped."
    own = location if finding.size and finding.access in ("read", "write") else None
    places = own, finding.previous and location_in(finding.previous.stack)
    has_columns = any(frame.has_column for stack in finding.stacks() for frame in stack)
    if has_columns and any(place and place.file and not place.has_column for place in places):
        return "The optimiser has moved an access from its line. Build with -O0 for the exact one."
    return ""


def position_of(frame: Frame) -> str:
    if frame.file:
        return _shortened(frame.file) + (f":{frame.line}" if frame.line else "")
    return f"{_shortened(frame.module)}+{frame.offset:#x}"


def _shortened(path: str) -> str:
    folder = working_folder()
    return path.removeprefix(f"{folder}/") if folder != "/" else path


def working_folder() -> str:
    try:
        return os.getcwd()
    except OSError:  # the program has deleted it
        return "/"


def what_variable(region: Region) -> str:
    noun = {"stack": "local", "member": "member"}.get(region.kind, region.kind)
    if region.name:
        return f"the {noun} '{region.name}'"
    return "a literal" if region.kind == "global" else f"an unnamed {noun}"


def advice_for(finding: Finding) -> str:
    region = finding.region
    if finding.kind == "alloc-dealloc-mismatch" and region and region.allocator in _FREED_BY:
        return (
            f"A block from {region.allocator} must be released with {_FREED_BY[region.allocator]}."
        )
    if region and any(frame.function == "GC.freeGarbage()" for frame in region.free_stack):
        return (
            "The collector saw no pointer to the block. Keep one in D's own memory, or use "
            "GC.addRoot or GC.addRange."
        )
    if advice := concurrency.advice_for(finding) or uninitialized.advice_for(finding):
        return advice
    if finding.kind == UNSAFE_CALL:
        callers = [f.function for f in finding.stack[:1] if f.function.startswith("__cxa_")]
        for pattern, advice in _ADVICE_FOR_CALLS.items():
            if re.search(pattern, " ".join([finding.via, *callers])):
                return advice
    if finding.signal == "SIGFPE":
        return "Look for a division by zero, or of the most negative integer by -1."
    if finding.kind == "deadly-signal" and finding.signal == "SIGSEGV":
        if finding.address is not None and finding.address < _NULL_PAGE:
            return "The address is close to zero, so the pointer is probably null."
        return (
            "The pointer may be uninitialised or overwritten, or its memory read-only or unmapped."
        )
    is_huge = finding.access in ("read", "write") and (finding.size or 0) >= 2**63
    if is_huge:
        return "The size is a negative number."
    return KINDS[finding.kind].advice if finding.kind in KINDS else ""
