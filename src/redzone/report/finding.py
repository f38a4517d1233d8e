"""The one model of a finding, which every mode makes and every format shows."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

_SYSTEM_FILE = re.compile(
    r"/usr/(local/)?(include|lib|lib64|src)/|.*/(lib/clang/\d+/include|include/c\+\+|compiler-rt/lib)/"
    r"|.*/(include/d|import)/(core/|std/|ldc/|object\.d)|/rustc/"
    r"|(\./)?(\w+/\.\./|\.\./)?sysdeps/"  # glibc's, where clang's report gives no module
)
# druntime and Phobos are linked into the program, and have no debug information.
_D_LIBRARY = re.compile(
    r"(core|std|rt|object|ldc|GC)\.|_D(Thn\d+_)?(4core|3std|2rt|6object)|_d_|gc_|(thread|fiber)_entryPoint|rt_"
)
_SYSTEM_MODULE = re.compile(
    r"(/usr)?/lib(64)?/|linux-vdso|.*/lib(stdc\+\+|c\+\+|gcc_s|\w+-ldc-shared)\.so"
    r"|.*/(lib)?python\d[\d.]*[dt]?(\.so[\d.]*)?$"
)
_START_UP = {
    "_start", "__libc_start_main", "__libc_start_call_main", "start_thread", "clone", "clone3",
    "thread_entryPoint", "fiber_entryPoint",
}  # fmt: skip
_FUNCTIONS_OF_A_SITE = 3

UNDEFINED = "undefined-behavior"
RACE = "data-race"
INVERSION, DEADLOCK, MUTEX_MISUSE = "lock-order-inversion", "deadlock", "mutex-misuse"
THREAD_LEAK = "thread-leak"
UNSAFE_IN_HANDLER, SPOILT_ERRNO = "signal-unsafe-call", "signal-handler-spoils-errno"
UNSAFE_CALL, BLOCKING_CALL = "unsafe-library-call", "blocking-call"
UNINITIALIZED = "use-of-uninitialized-value"
ALIASING = "type-aliasing-violation"


class Frame(NamedTuple):
    function: str = ""
    file: str = ""
    line: int = 0
    column: int = 0
    module: str = ""
    offset: int = 0  # in the module
    build_id: str = ""
    text: str = ""  # the source line, kept where a report quotes it
    repeat: int = 0  # how many lines like it come before it in its function
    in_system_header: bool = False  # one that the compiler found through -isystem

    @property
    def has_column(self) -> bool:
        """What the optimiser merges from two lines may keep their column, which is then no use."""
        return self.line > 0 and self.column > 0

    @property
    def is_system(self) -> bool:
        return self.in_system_header or _is_system(self.module, self.file, self.function)


@cache
def _is_system(module: str, file: str, function: str) -> bool:
    is_in_library = _SYSTEM_FILE.match(file) if file else _D_LIBRARY.match(function)
    return bool(is_in_library or _SYSTEM_MODULE.match(module))


Stack = tuple[Frame, ...]


def own_frames(stack: Stack) -> Sequence[Frame]:
    """Those outside system headers and libraries or, if there are none, all."""
    return [frame for frame in stack if not frame.is_system] or stack


def has_own_frame(stack: Stack) -> bool:
    return not all(frame.is_system for frame in stack)


def is_start_up(frame: Frame) -> bool:
    """Whether it may be one of libc's that lie below `main` or a thread's function."""
    return frame.function in _START_UP or "/libc.so" in frame.module


def is_whole(stack: Stack) -> bool:
    """Whether it goes back to where its thread began, or to the loader."""
    if any(f.function in _START_UP or f.function == "main" or "/ld-" in f.module for f in stack):
        return True
    # Without libc's debug information, the two frames that start a thread have no names.
    return len(stack) > 2 and all(is_start_up(f) and not f.function for f in stack[-2:])


def location_in(stack: Stack) -> Frame | None:
    for frame in stack:
        if not frame.is_system:
            return frame
    return stack[0] if stack else None


def site_of(stack: Stack) -> list[Frame]:
    """The first three of the program's own functions, each at its innermost line."""
    frames: dict[object, Frame] = {}
    for frame in own_frames(stack):
        frames.setdefault(frame.function or frame.offset, frame)
        if len(frames) == _FUNCTIONS_OF_A_SITE:
            break
    return [*frames.values()]


class Thread(NamedTuple):
    id: int  # 0 is the main thread
    parent: int
    created: Stack
    name: str = ""


class Span(NamedTuple):
    address: int
    size: int


class Tags(NamedTuple):
    pointer: int
    memory: int
    nearby: tuple[int, ...]  # of the granules around, with that of the access in the middle


@dataclass(frozen=True)
class Region:
    """The object that an access was meant for."""

    kind: str  # heap, stack, global, thread-local or member
    begin: int
    size: int
    name: str = ""
    declared: Frame | None = None
    allocator: str = ""
    alignment: int | None = None
    is_freed: bool = False
    allocation_stack: Stack = ()
    allocation_thread: Thread | None = None
    free_stack: Stack = ()
    free_thread: Thread | None = None


class Lock(NamedTuple):
    """One of the program's locks, as a thread holds it or asks for it."""

    address: int | None = None  # None if it is one of many that were not told apart
    is_shared: bool = False
    is_destroyed: bool = False
    made: Stack = ()
    taken: Stack = ()
    region: Region | None = None
    global_at: Frame | None = None  # as in a finding


class Step(NamedTuple):
    """One thread's part in a cycle. It waits for the thread of the next step."""

    thread: Thread | None
    holds: Lock | None  # what the step before wants, unless that joins this thread
    wants: Lock | None
    joins: Stack = ()  # where it does so instead

    @property
    def stack(self) -> Stack:
        return self.wants.taken if self.wants else self.joins


class Access(NamedTuple):
    """One side of a race."""

    access: str  # read or write
    address: int | None
    size: int | None
    via: str
    is_atomic: bool
    thread: Thread | None
    stack: Stack
    locks: tuple[Lock, ...] = ()


@dataclass
class Leak:
    count: int
    indirect: int  # how many of the blocks another leaked block points to
    blocks: list[Span] = field(default_factory=list)


@dataclass
class Finding:
    mode: str
    kind: str
    stack: Stack
    pid: int | None = None
    thread: Thread | None = None
    access: str = ""  # read, write, free or jump
    via: str = ""  # the library function that made the access
    address: int | None = None
    size: int | None = None
    first_invalid: int | None = None
    alignment: int | None = None
    source: Span | None = None  # of an overlapping copy, or the second of a pair of pointers
    signal: str = ""
    region: Region | None = None
    global_at: Frame | None = None  # stands for the region, until a symbol is found there
    global_address: int | None = None  # where that was in the process
    is_atomic: bool = False
    previous: Access | None = None  # what it races with
    locks: tuple[Lock, ...] = ()  # that its thread held, or the one that it misused
    cycle: tuple[Step, ...] = ()
    cycle_length: int = 0  # of which those may be only the first steps
    problem: str = ""  # which misuse of a lock
    other_thread: Thread | None = None  # that holds the lock, or has leaked
    handled_signal: int | None = None
    descriptor: int | None = None  # that a race is on, in place of memory
    shared_by: str = ""  # or the function of libc on whose static result it is
    nonblocking: str = ""  # the outermost function that must not block, which `via` may
    access_type: str = ""  # in an aliasing violation
    object_type: str = ""  # and that of the memory
    use: str = ""  # what an uninitialised value decides
    offset: int | None = None  # and where in the region it comes from
    unchecked_libraries: tuple[str, ...] = ()  # which may have misled MSan
    tags: Tags | None = None
    leak: Leak | None = None
    check: str = ""  # UBSan's name for what failed
    message: str = ""  # and the sentence that says how
    related: tuple[tuple[str, Stack], ...] = ()  # further stacks, each under a title
    occurrences: int = 1
    tests: tuple[tuple[str, str], ...] = ()  # that showed it, each with the mode
    reproduce: str = ""  # the command that runs the first of those
    needs_names: bool = False  # it is a raw record, or was saved with symbolizing off
    has_shallow_stacks: bool = False  # 0.1.0 saved it: 16 frames, with gaps at libraries

    @property
    def location(self) -> Frame | None:
        return location_in(self.stack)

    @property
    def sides(self) -> tuple[Access, ...]:
        """Of a race: its own access, and the previous one."""
        own = (self.access, self.address, self.size, self.via, self.is_atomic)
        later = Access(*own, self.thread, self.stack, self.locks)
        return (later, self.previous) if self.previous else ()

    def threads(self) -> list[Thread]:
        threads = [self.thread, self.previous and self.previous.thread, self.other_thread]
        threads += (step.thread for step in self.cycle)
        if region := self.region:
            threads += region.allocation_thread, region.free_thread
        return [thread for thread in threads if thread]

    def all_locks(self) -> list[Lock]:
        in_cycle = (lock for step in self.cycle for lock in (step.holds, step.wants) if lock)
        return [*self.locks, *(self.previous.locks if self.previous else ()), *in_cycle]

    def change_locks(self, change: Callable[[Lock], Lock]) -> None:
        self.locks = tuple(map(change, self.locks))
        if other := self.previous:
            self.previous = other._replace(locks=tuple(map(change, other.locks)))
        self.cycle = tuple(
            s._replace(holds=s.holds and change(s.holds), wants=s.wants and change(s.wants))
            for s in self.cycle
        )

    def regions(self) -> list[Region]:
        return [r for r in (self.region, *(lock.region for lock in self.all_locks())) if r]

    def change_regions(self, change: Callable[[Region], Region]) -> None:
        self.region = self.region and change(self.region)
        self.change_locks(lambda lock: lock._replace(region=lock.region and change(lock.region)))

    def stacks(self) -> Iterator[Stack]:
        yield self.stack
        yield from (stack for _, stack in self.related)
        if self.previous:
            yield self.previous.stack
        for region in self.regions():
            yield from (region.allocation_stack, region.free_stack)
        for lock in self.all_locks():
            yield from (lock.made, lock.taken)
        yield from (step.joins for step in self.cycle)
        yield from (thread.created for thread in self.threads())

    def change_stacks(self, change: Callable[[Stack], Stack]) -> None:
        def changed(thread: Thread | None) -> Thread | None:
            return thread and thread._replace(created=change(thread.created))

        self.stack, self.thread = change(self.stack), changed(self.thread)
        self.related = tuple((title, change(stack)) for title, stack in self.related)
        if other := self.previous:
            self.previous = other._replace(stack=change(other.stack), thread=changed(other.thread))
        self.other_thread = changed(self.other_thread)
        self.cycle = tuple(
            step._replace(thread=changed(step.thread), joins=change(step.joins))
            for step in self.cycle
        )
        self.change_locks(
            lambda lock: lock._replace(made=change(lock.made), taken=change(lock.taken))
        )
        self.change_regions(
            lambda region: replace(
                region,
                allocation_stack=change(region.allocation_stack),
                allocation_thread=changed(region.allocation_thread),
                free_stack=change(region.free_stack),
                free_thread=changed(region.free_thread),
            )
        )
