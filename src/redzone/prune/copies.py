"""Make short copies inline again. ASan and MSan turn every one into a call of their runtime.

__asan_memcpy(a, b, 16)     ->      if (both shadows are clean, and a and b are apart) *a = *b
                                    else __asan_memcpy(a, b, 16)

__msan_memcpy(a, b, 16)     ->      *a = *b; *shadow(a) = *shadow(b)
"""

from collections.abc import Iterator
from functools import reduce

from redzone.llvm import Builder, Function, Linkage, Module, Opcode, Predicate, Type, Value
from redzone.prune.checks import Check, Fate, calls_of
from redzone.prune.shadow import GRANULE, asan_shadow, msan_shadow

_LONGEST = 128
_VECTOR = 16
_OPERATIONS = ("memcpy", "memmove", "memset")
_INLINED = Fate("inlined", "the runtime is called only if an inline test fails")


def inline_asan_copies(builder: Builder, checks: list[Check]) -> None:
    """Calls helpers, which LLVM's inliner must put in place: the C API cannot split a block."""
    module = builder.module
    for check in checks:
        operation = check.name.removeprefix("__asan_")
        if operation not in _OPERATIONS or not (size := _short_size(check.call, operation)):
            continue
        to, source, _ = check.call.arguments()
        name = f"redzone.{operation}.{size}" + f".{source.integer}" * (operation == "memset")
        helper = module.function(name) or _define_helper(builder, name, check.call, operation, size)
        builder.before(check.call).call(helper, to, source)
        _erase_call(check.call)
        check.fate = _INLINED


def inline_msan_copies(builder: Builder) -> None:
    module = builder.module
    if module.variable("__msan_track_origins"):
        return
    for operation in _OPERATIONS:
        for call in calls_of(module.function(f"__msan_{operation}")):
            if size := _short_size(call, operation):
                to, source, _ = call.arguments()
                _copy(builder.before(call), to, source, size)
                if operation == "memset":
                    source = module.constant(source.type, 0)
                else:
                    source = builder.pointer(msan_shadow(builder, source))
                _copy(builder, builder.pointer(msan_shadow(builder, to)), source, size)
                _erase_call(call)


def _short_size(call: Value, operation: str) -> int:
    """0 unless it can be done inline."""
    arguments = call.arguments()
    if len(arguments) != 3 or (operation == "memset" and arguments[1].integer is None):
        return 0
    size = arguments[2].integer or 0
    return size if 0 < size <= _LONGEST else 0


def _erase_call(call: Value) -> None:
    if call.is_used:
        call.replace_with(call.operand(0))
    call.erase()


def _pieces(size: int, widest: int) -> list[tuple[int, int]]:
    """Offsets and widths that cover `size` bytes. They do not overlap, which stalls later loads."""
    pieces, offset = [], 0
    while offset < size:
        pieces.append((offset, min(widest, 1 << (size - offset).bit_length() - 1)))
        offset += pieces[-1][1]
    return pieces


def _type_of_width(module: Module, width: int) -> Type:
    return module.i64.vector_of(2) if width == _VECTOR else module.integer_type(8 * width)


def _copy(builder: Builder, to: Value, source: Value, size: int) -> None:
    """`source` is a pointer, or a constant byte. All is read before any is written."""
    module, pieces = builder.module, _pieces(size, _VECTOR)

    def read(offset: int, width: int) -> Value:
        if (byte := source.integer) is None:
            type_ = _type_of_width(module, width)
            return builder.load_unaligned(type_, builder.offset(source, offset))
        word = module.constant(_type_of_width(module, min(width, 8)), byte % 256 * (2**64 // 255))
        return module.vector([word, word]) if width == _VECTOR else word

    for value, (offset, _) in zip([read(*piece) for piece in pieces], pieces, strict=True):
        builder.store(value, builder.offset(to, offset))


def _define_helper(builder: Builder, name: str, call: Value, operation: str, size: int) -> Function:
    module, (_, model, length) = builder.module, call.arguments()
    type_ = module.void.returned_from(module.pointer, model.type)
    helper = module.add_function(name, type_, Linkage.INTERNAL)
    for attribute in ("alwaysinline", "nounwind"):
        helper.add(module.attribute(attribute))
    helper.add(module.string_attribute("min-legal-vector-width", "0"))  # or callers lose theirs
    to, source = helper.parameters()
    entry, quick, exact = (module.add_block(helper) for _ in range(3))

    builder.at_end(entry)
    doubts = [*_doubts_about(builder, builder.word(to), size)]
    if operation != "memset":
        doubts += _doubts_about(builder, builder.word(source), size)
    if operation == "memcpy":
        distance = builder.add(builder.subtract(builder.word(to), builder.word(source)), size - 1)
        doubts.append(builder.compare(Predicate.ULT, distance, 2 * size - 1))
    doubt = reduce(lambda a, b: builder.binary(Opcode.OR, a, b), map(builder.word, doubts))
    builder.branch(builder.compare(Predicate.EQ, doubt, 0), likely=quick, unlikely=exact)

    _copy(builder.at_end(quick), to, model if operation == "memset" else source, size)
    builder.return_()
    builder.at_end(exact).call(Function(call.callee), to, source, length)
    builder.return_()
    return helper


def _doubts_about(builder: Builder, start: Value, size: int) -> Iterator[Value]:
    """Integers that are all zero only if each of these bytes is valid."""
    module, shadow = builder.module, asan_shadow(builder, start)
    whole, rest = divmod(size, GRANULE)
    for offset, width in _pieces(whole, 8):
        yield builder.load_unaligned(module.integer_type(8 * width), builder.offset(shadow, offset))
    last = builder.load(module.i8, asan_shadow(builder, builder.add(start, size - 1)))
    if not rest:
        yield last
        return
    # An object of this size ends inside a granule, whose shadow counts its valid bytes.
    tail = builder.load(module.i8, builder.offset(shadow, whole))
    needed = builder.add(builder.binary(Opcode.AND, start, GRANULE - 1), rest)
    fits = builder.compare(Predicate.SLE, needed, builder.word(tail, is_signed=True))
    yield builder.select(builder.negate(fits), builder.binary(Opcode.OR, tail, last), 0)
