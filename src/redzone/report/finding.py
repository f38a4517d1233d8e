"""The one model of a finding, which every mode makes and every format shows."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

_SYSTEM_FILE = re.compile(
    r"/usr/(local/)?(include|lib|lib64|src)/|.*/(lib/clang/\d+/include|include/c\+\+)/"
)
_SYSTEM_MODULE = re.compile(r"(/usr)?/lib(64)?/|linux-vdso|.*/lib(stdc\+\+|c\+\+|gcc_s)\.so")


class Frame(NamedTuple):
    function: str = ""
    file: str = ""
    line: int = 0
    column: int = 0
    module: str = ""
    offset: int = 0  # in the module
    build_id: str = ""

    @property
    def is_system(self) -> bool:
        return bool(_SYSTEM_MODULE.match(self.module) or _SYSTEM_FILE.match(self.file))


Stack = tuple[Frame, ...]


def location_in(stack: Stack) -> Frame | None:
    """The first frame outside system headers and libraries."""
    own = [frame for frame in stack if not frame.is_system]
    return own[0] if own else next(iter(stack), None)


class Thread(NamedTuple):
    id: int  # 0 is the main thread
    parent: int
    created: Stack


class Span(NamedTuple):
    address: int
    size: int


@dataclass(frozen=True)
class Region:
    """The object that an access was meant for."""

    kind: str  # heap, stack, global or thread-local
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
    source: Span | None = None  # of an overlapping copy
    signal: str = ""
    region: Region | None = None
    leak: Leak | None = None

    @property
    def location(self) -> Frame | None:
        return location_in(self.stack)
