"""The way from a failed inline test into the runtime. runtime/base/entry_x86_64.h is the other end.

A miss leaves the function for a stub that changes only r10, r11 and the flags, so the code
generator sees neither a call nor a new block.
"""

from redzone.instrument.stubs import open_stubs, out_of_line
from redzone.llvm import Function, Module

MISS = "jnz .Lrz_miss${:uid}"


def how(size: int, is_write: bool) -> int:
    return size << 1 | is_write


def stub(entry: str, how_: int, detail: str = "", second_test: str = "") -> str:
    """It follows a test whose first operand is the address. `second_test` may jump to RESUME."""
    detail = detail and f"leaq {detail}, %r10\n"
    return out_of_line(f"""\
.Lrz_miss${{:uid}}:
{second_test}leaq $0, %r11
{detail}call *__redzone_{entry}@GOTPCREL(%rip)
.byte 0xa9
.long {how_}""")


def allow_stubs(module: Module, function: Function) -> None:
    """For those that walk frames."""
    open_stubs(module, function)
    function.add(module.string_attribute("frame-pointer", "all"))
