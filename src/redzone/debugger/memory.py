"""Reads the program's memory, and names its code."""

import struct
from collections.abc import Iterator

import gdb


def read(layout: str, address: int) -> tuple[int, ...]:
    """Raises gdb.MemoryError where it cannot."""
    contents = gdb.selected_inferior().read_memory(address, struct.calcsize(f"<{layout}"))
    return struct.unpack(f"<{layout}", bytes(contents))


def number(address: int, layout: str = "Q") -> int:
    return read(layout, address)[0]


def text(address: int) -> str:
    pointer = gdb.Value(address).cast(gdb.lookup_type("char").pointer())
    return "".join(c if c.isprintable() else "?" for c in pointer.string(errors="replace"))


def address_of(symbol: str) -> int | None:
    try:
        return int(gdb.parse_and_eval(f"(unsigned long)&{symbol}"))
    except gdb.error:
        return None


def symbol_at(address: int) -> str:
    """As `name + 4`, or empty."""
    answer = gdb.execute(f"info symbol {address}", to_string=True) or ""
    return answer.partition(" in section ")[0] if " in section " in answer else ""


def frames_of(calls: tuple[int, ...]) -> Iterator[str]:
    """Of a stack of return addresses, with the functions that were inlined."""
    for call in calls:
        place = gdb.find_pc_line(call - 1)
        where = f" at {place.symtab.filename}:{place.line}" if place.symtab else ""
        names, block = [], gdb.block_for_pc(call - 1) if place.symtab else None
        while block:
            names += [block.function.print_name] if block.function else []
            block = block.superblock
        name = ", inlined in ".join(names) or symbol_at(call).partition(" + ")[0] or hex(call)
        yield name + where
        if names[-1:] == ["main"]:
            return
