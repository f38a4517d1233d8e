"""Finds the local that an address belongs to, in a frame of address mode or on the real stack."""

import contextlib
from typing import NamedTuple

import gdb

from redzone.abi import address as abi
from redzone.debugger.memory import number, read, text


class Local(NamedTuple):
    name: str
    begin: int
    size: int
    function: str
    declared: str  # file and line, if they are known
    has_returned: bool = False


def local_in_ring(address: int) -> Local | None:
    """A frame's slot is aligned to its size, and starts with a header that leads to its note."""
    for size_class in range(abi.FRAME_CLASSES):
        frame = address - address % (abi.SMALLEST_FRAME << size_class)
        with contextlib.suppress(gdb.MemoryError):
            room, note = read("QQ", frame)
            magic, count = read("II", note)
            if magic == abi.FRAME_MAGIC:
                notes = (note + 8 + n * abi.VARIABLE_NOTE_SIZE for n in range(count))
                locals_ = (_described(each, frame, has_returned=not room) for each in notes)
                return min(locals_, key=lambda local: distance(local.begin, local.size, address))
    return None


def local_on_stack(address: int) -> Local | None:
    """Of the selected thread, by its debug information."""
    frame: gdb.Frame | None = gdb.newest_frame()
    while frame:
        with contextlib.suppress(RuntimeError):  # it has none
            block: gdb.Block | None = frame.block()
            while block and not block.is_static:
                for symbol in block:
                    if local := _if_holding(symbol, frame, address):
                        return local
                block = block.superblock
        frame = frame.older()
    return None


def distance(begin: int, size: int, address: int) -> int:
    return max(begin - address, address - begin - size + 1, 0)


def _if_holding(symbol: gdb.Symbol, frame: gdb.Frame, address: int) -> Local | None:
    if not (symbol.is_variable or symbol.is_argument) or not symbol.needs_frame:
        return None
    value = symbol.value(frame)
    if value.address is None or distance(int(value.address), value.type.sizeof, address):
        return None
    declared = f"{symbol.symtab.filename}:{symbol.line}"
    return Local(symbol.name, int(value.address), value.type.sizeof, frame.name() or "", declared)


def _described(note: int, frame: int, *, has_returned: bool) -> Local:
    """See runtime/checkers/address/notes.h."""
    offset, size = read("QQ", note)
    name, place = _follow(note + 16), _follow(note + 20)
    function, file = (place and _follow(place + at) for at in (0, 4))
    declared = f"{text(file)}:{number(place + 12, 'I')}" if file else ""
    symbol = text(function) if function else ""
    if symbol.startswith("_Z"):
        symbol = (gdb.execute(f"demangle -l c++ {symbol}", to_string=True) or "").strip()
    return Local(text(name) if name else "", frame + offset, size, symbol, declared, has_returned)


def _follow(link: int) -> int:
    return (distance_on := number(link, "i")) and link + distance_on
