"""Places the stubs of failed x86-64 checks after their function, and tells unwinders about them.

    f:    cmp ...                   __redzone_stubs.1:
          ja  stub                  stub:  lea ...; call ...
    resume:                                jmp resume
          ...                              ud2; ud2

To an unwinder a stub is a function with no frame, which returns to `resume`. One FDE covers all the
stubs of a function: its rule scans on to the two `ud2`, and reads the jump before them. The FDE is
spelled out, since neither assembler lets `.cfi_startproc` describe two subsections at once.
"""

import struct

from redzone.llvm import Builder, Function, Location, Module

RESUME = ".Lrz_resume${:uid}"

_END = 0x0B0F0B0F
_PUSHED = 0x2E  # a prefix that means nothing to a call
# Starts the one instruction at which a stub has a word on the stack: a call that pops it.
AFTER_PUSH = f".byte {_PUSHED}\n"

# DWARF's numbers for registers, call frame instructions and operators.
_RSP, _RIP = 7, 16
_DEF_CFA_EXPRESSION, _VAL_EXPRESSION = 0x0F, 0x16
_CONST1U, _CONST4U, _DUP, _MINUS, _PLUS, _PLUS_UCONST = 0x08, 0x0C, 0x12, 0x1C, 0x22, 0x23
_SHL, _SHRA, _BRA, _EQ, _NE, _LIT, _BREG, _DEREF_SIZE = (
    0x24,
    0x26,
    0x28,
    0x29,
    0x2E,
    0x30,
    0x70,
    0x94,
)
_PCREL_SDATA4 = 0x1B


def _cie() -> bytes:
    """What follows its length."""
    is_pushed = [_BREG + _RIP, 0, _DEREF_SIZE, 1, _CONST1U, _PUSHED, _EQ]
    cfa = [_BREG + _RSP, 0, *is_pushed, _LIT + 3, _SHL, _PLUS]
    step = [_PLUS_UCONST, 1, _DUP, _DEREF_SIZE, 4, _CONST4U, *struct.pack("<I", _END), _NE, _BRA]
    scan = [_BREG + _RIP, 0, *step, *struct.pack("<h", -len(step) - 2)]
    sign_extend = [_CONST1U, 32, _SHL, _CONST1U, 32, _SHRA]
    resume = [*scan, _DUP, _LIT + 4, _MINUS, _DEREF_SIZE, 4, *sign_extend, _PLUS]
    # Its id, version and augmentation; factors of 1 and -8; the return column; the FDEs' encoding.
    header = b"\0\0\0\0\1zR\0\1\x78" + bytes([_RIP, 1, _PCREL_SDATA4])
    rules = [_DEF_CFA_EXPRESSION, len(cfa), *cfa, _VAL_EXPRESSION, _RIP, len(resume), *resume]
    contents = header + bytes(rules)
    return contents + bytes(-(len(contents) + 4) % 8)


# Each function takes two fresh subsections: one for its stubs, and one to mark their end. They
# count down, because LLVM searches them from the lowest. The assembler does the counting, so that
# ranges never overlap, even if the link inlines this into another function.
# The empty string takes up a pending `.loc`, which LLVM would drop at a change of section.
_OPEN = f"""\
.ascii ""
.set .Lrz_subsection, 0x40000000 - 2 * ${{:uid}}
.subsection .Lrz_subsection + 1
.Lrz_end${{:uid}}:
.previous
.subsection .Lrz_subsection
.type __redzone_stubs.${{:uid}}, @function
.size __redzone_stubs.${{:uid}}, .Lrz_end${{:uid}} - .Lrz_begin${{:uid}}
__redzone_stubs.${{:uid}}:
.Lrz_begin${{:uid}}:
.byte 0xcc
.previous
.pushsection .eh_frame, "a", @unwind
.ifndef .Lrz_cie
.Lrz_cie:
.long {len(_cie())}
.byte {",".join(map(str, _cie()))}
.endif
.long 20
.long . - .Lrz_cie
.long .Lrz_begin${{:uid}} - .
.long .Lrz_end${{:uid}} - .Lrz_begin${{:uid}}
.quad 0
.popsection"""


def out_of_line(code: str) -> str:
    """Ends a check, whose test jumps to a label in `code`. The stub then goes back to RESUME."""
    return f"""
{RESUME}:
.ifndef .Lrz_subsection
.set .Lrz_subsection, 1
.endif
.subsection .Lrz_subsection
{code}
.byte 0xe9
.long {RESUME}-.-4, {_END}
.previous"""


def open_stubs(module: Module, function: Function) -> None:
    """Call it once for each function that has a stub. It adds no instruction."""
    # A stub pushes below the stack pointer, and `lea` ignores segments.
    function.add(module.attribute("noredzone"))
    function.add(module.string_attribute("indirect-tls-seg-refs"))
    type_ = module.void.returned_from()
    builder = Builder(module).before(function.blocks()[0].first, Location(0))
    builder.call_as(type_, module.assembly(type_, _OPEN, ""))
