"""What redzone adds to gdb."""

import re
from collections.abc import Iterator

import gdb

from redzone.debugger import frames
from redzone.debugger.heap import Heap
from redzone.debugger.memory import frames_of, symbol_at

_AFTER_REPORT = "__redzone_finding_shown"
_NOT_THE_USERS = re.compile(
    r"/usr/(include|lib)|.*/include/c\+\+/|(\./)?(\w+/\.\./|\.\./)?sysdeps/"
)


def install() -> None:
    gdb.Command("redzone", gdb.COMMAND_DATA, gdb.COMPLETE_COMMAND, True)
    _Describe("redzone describe", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)
    gdb.execute("handle SIG33 nostop noprint pass", to_string=True)  # it holds threads for a scan
    # An internal one is not in the user's list, and may wait for a library to be loaded.
    stop = gdb.Breakpoint(_AFTER_REPORT, internal=True)
    stop.silent = True

    def on_stop(event: gdb.StopEvent) -> None:
        if stop in getattr(event, "breakpoints", ()):
            _select_users_frame()

    gdb.events.stop.connect(on_stop)
    if gdb.selected_thread():  # a core file is open
        _select_users_frame()


def _select_users_frame() -> None:
    frame: gdb.Frame | None = gdb.newest_frame()
    while frame and not _is_users(frame):
        frame = frame.older()
    (frame or gdb.newest_frame()).select()
    gdb.execute("frame")


def _is_users(frame: gdb.Frame) -> bool:
    source, library = frame.find_sal().symtab, gdb.solib_name(frame.pc()) or ""
    is_ours = (frame.name() or "").startswith("__redzone_") or "/libc.so" in library
    return bool(source) and not is_ours and not _NOT_THE_USERS.match(source.fullname())


class _Describe(gdb.Command):
    """Say what an address is: which object, alive or freed, and where that happened.

    Usage: redzone describe EXPRESSION
    A pointer or a number is the address itself. Of any other value, its address is taken.
    """

    def invoke(self, argument: str, from_tty: bool) -> None:
        if not argument.strip():
            raise gdb.GdbError("Name a pointer or an address, as in `redzone describe p`.")
        try:
            lines = [*_describe(_address_meant(gdb.parse_and_eval(argument)))]
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from None
        print(*lines, sep="\n")


def _address_meant(value: gdb.Value) -> int:
    is_address = value.type.strip_typedefs().code in (gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_INT)
    return int(value if is_address or value.address is None else value.address) % 2**64


def _describe(pointer: int) -> Iterator[str]:
    heap = Heap()
    if (address := heap.untagged(pointer)) is not None:
        if not (block := heap.block_at(address)):
            yield f"{pointer:#x} is in a part of the heap that holds no block."
            return
        state = "freed" if block.is_freed else "live"
        yield f"{_where(address, block.begin, block.size)} a {state} {block.size}-byte heap block."
        for title, stack in (
            ("Freed", block.freed),
            (f"Made by {block.allocator}", block.allocated),
        ):
            yield from [f"{title} at:"] * bool(stack)
            yield from (f"  #{n} {frame}" for n, frame in enumerate(frames_of(stack)))
    elif symbol := symbol_at(pointer):
        yield f"{pointer:#x} is {symbol}, which lives as long as its module."
    elif local := frames.local_on_stack(pointer) or frames.local_in_ring(pointer):
        name = f"'{local.name}'" if local.name else "with no name"
        owner = f" of {local.function}" * bool(local.function)
        where = _where(pointer, local.begin, local.size)
        yield f"{where} the {local.size}-byte local {name}{owner}."
        yield from [f"Declared at {local.declared}."] * bool(local.declared)
        yield "Its function has returned." if local.has_returned else "Its function is running."
    else:
        yield f"{pointer:#x} is in no block or variable that redzone knows."


def _where(address: int, begin: int, size: int) -> str:
    if address < begin:
        return f"{address:#x} is {begin - address} byte(s) before"
    if address >= begin + size:
        return f"{address:#x} is {address - begin - size} byte(s) after"
    return f"{address:#x} is {address - begin} byte(s) inside"
