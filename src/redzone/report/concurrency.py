"""The words for threads and locks, and for the findings that are about those."""

import signal
from collections.abc import Iterator

from redzone.report.finding import (
    DEADLOCK,
    INVERSION,
    Access,
    Finding,
    Lock,
    Stack,
    Step,
    Thread,
)

Event = tuple[str, Stack]  # a sentence that "at" or "here" can end, and the place

_ALLOCATORS = (
    "malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign", "memalign", "valloc",
    "pvalloc", "strdup", "strndup", "operator new", "mmap", "mremap",
)  # fmt: skip
_ADVICE_FOR_PROBLEMS = {
    "double-lock": "Unlock it first, pass down the fact that it is held, or make it recursive.",
    "bad-unlock": (
        "Unlock it once, on the thread that locked it. To signal another thread, use a semaphore."
    ),
    "destroy-locked": "Unlock it, and wait for its other users, before destroying it.",
    "invalid-mutex": "Initialise it before its first use, and destroy it after its last.",
}


def thread_name(thread: Thread | None) -> str:
    if not thread:
        return "T0"
    return f"T{thread.id} '{thread.name}'" if thread.name else f"T{thread.id}"


def lock_name(lock: Lock) -> str:
    if lock.address is None:
        return "one of many locks"
    if (region := lock.region) and region.name:
        offset = lock.address - region.begin
        return f"'{region.name}'" + f"+{offset}" * bool(offset)
    return f"the {'since destroyed ' * lock.is_destroyed}lock {lock.address:#x}"


def _as_taken(lock: Lock) -> str:
    return lock_name(lock) + " for reading" * lock.is_shared


def what_happened(finding: Finding) -> str:
    """Of a finding that has a cycle or a message."""
    if not finding.cycle:
        culprit = f"thread {thread_name(finding.other_thread)}"
        details = [
            *(lock_name(lock) for lock in finding.locks),
            f"held by {culprit}" if finding.locks and finding.other_thread else "",
            culprit if finding.other_thread and not finding.locks else "",
            _signal_name(finding.handled_signal) if finding.handled_signal else "",
        ]
        call = f" in {finding.via}" if finding.via else ""
        return f"{finding.message} ({', '.join(filter(None, details))}){call}"
    rest = finding.cycle_length - len(finding.cycle)
    more = f", and so on for {rest} more" * (rest > 0)
    if finding.kind == INVERSION:
        names = [lock_name(step.holds) for step in finding.cycle if step.holds]
        return f"locks are taken in a circle: {' -> '.join(names + names[:1] * (rest <= 0))}{more}"
    awaited = [step.thread for step in (*finding.cycle[1:], *finding.cycle[:1] * (rest <= 0))]
    return "; ".join(map(_who_waits, finding.cycle, awaited)) + more


def _who_waits(step: Step, awaited: Thread | None) -> str:
    waiter = f"thread {thread_name(step.thread)} waits for"
    if step.wants:
        return f"{waiter} {lock_name(step.wants)}, which {thread_name(awaited)} holds"
    return f"{waiter} {thread_name(awaited)} to end"


def _signal_name(number: int) -> str:
    return signal.Signals(number).name if number in set(signal.Signals) else f"signal {number}"


def what_is_shared(finding: Finding) -> str:
    """The object of a race, where that is none of the program's variables or blocks."""
    if finding.descriptor is not None:
        return f"both use file descriptor {finding.descriptor}"
    if finding.shared_by:
        return f"both use memory that all callers of {finding.shared_by} share"
    return f"both use a {finding.object_type}" if finding.previous and finding.object_type else ""


def held_by(side: Access) -> Iterator[Event]:
    for lock in side.locks:
        yield f"thread {thread_name(side.thread)} had taken {_as_taken(lock)}", lock.taken


def acquisitions(finding: Finding) -> Iterator[Event]:
    """Those of its cycle, or of the lock that it misuses."""
    for step in finding.cycle:
        who = f"thread {thread_name(step.thread)}"
        if step.holds:
            yield f"{who} took {_as_taken(step.holds)}", step.holds.taken
            who = "and then"
        if step.wants:
            verb = "waits for" if finding.kind == DEADLOCK else "asked for"
            yield f"{who} {verb} {_as_taken(step.wants)}", step.wants.taken
        else:
            yield f"{who} joins the next thread", step.joins
    if finding.problem:
        holder = thread_name(finding.other_thread or finding.thread)
        for lock in finding.locks:
            if lock.taken:
                yield f"thread {holder} had taken {_as_taken(lock)}", lock.taken


def origins_of_locks(finding: Finding) -> Iterator[Event]:
    shown = finding.all_locks() if finding.previous or finding.cycle or finding.problem else []
    for lock in {lock.address: lock for lock in shown}.values():
        if lock.made:
            yield f"{lock_name(lock)} was made", lock.made
        elif lock.region and lock.region.allocation_stack:
            yield (
                f"{lock_name(lock)} is in a block that was allocated",
                lock.region.allocation_stack,
            )
        elif lock.region and lock.region.declared:
            yield f"{lock_name(lock)} is declared", (lock.region.declared,)


def advice_for(finding: Finding) -> str:
    """Empty if the kind's own advice is the best."""
    if not finding.previous:
        return _ADVICE_FOR_PROBLEMS.get(finding.problem, "")
    later, earlier = finding.sides
    if finding.descriptor is not None:
        return (
            "Close a descriptor only after its other users are done, or its number may be another "
            "file's by then. To wake one that waits on it, use shutdown or a pipe."
        )
    if finding.shared_by:
        return (
            f"{finding.shared_by} is not thread-safe. Use its _r form, or hold one lock for both."
        )
    is_freed = finding.region and finding.region.is_freed
    if earlier.via.startswith(_ALLOCATORS) and earlier.access == "write" and not is_freed:
        return (
            "The memory reached this thread with nothing to order that after its allocation. "
            "Publish the pointer under a lock, or by a release store and an acquire load."
        )
    if any(
        s.via.startswith(("GC.free", "free", "realloc", "operator delete")) for s in finding.sides
    ):
        return "Free the block only after its other users are done: join them, or count references."
    if any(side.via.endswith("_destroy") for side in finding.sides):
        return "Destroy it only after its other users have returned from their calls on it."
    if any(side.is_atomic for side in finding.sides):
        return "Only one access is atomic. Make both so, or order them by a release and an acquire."
    return _advice_for_locks(later, earlier)


def _advice_for_locks(later: Access, earlier: Access) -> str:
    common = [
        lock
        for lock in later.locks
        for other in earlier.locks
        if lock.is_shared and other.is_shared and lock.address == other.address
    ]
    if common:
        return f"Both hold {lock_name(common[0])} only for reading. A write needs it exclusively."
    if later.locks and earlier.locks:
        first, second = (lock_name(side.locks[-1]) for side in (later, earlier))
        names = f", {first} and {second}" * (first != second)
        return f"The two hold different locks{names}. Guard this memory by one and the same."
    if later.locks or earlier.locks:
        holder, bare = (later, earlier) if later.locks else (earlier, later)
        return (
            f"Only thread {thread_name(holder.thread)} holds {lock_name(holder.locks[-1])}. "
            f"Take it for the {bare.access} on thread {thread_name(bare.thread)} too."
        )
    return ""
