"""Computes the shadow of objects, and where it lies. checkers/address/shadow.h explains it."""

from redzone.abi.address import FRAME_CLASSES, GRANULE, GRANULE_BITS, REACH, SHADOW_OFFSET
from redzone.instrument.runtime import Runtime
from redzone.llvm import Builder, Global, Opcode, Value

WIDEST_CHECK = REACH - GRANULE  # one compare covers this many bytes at any alignment


def round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


def red_zone_for(size: int) -> int:
    """The least distance from a local or a global of this size to the next."""
    limits = ((16, 16), (128, 32), (512, 64), (4096, 128))
    return next((zone for largest, zone in limits if size <= largest), 256)


def shadow_of_object(size: int) -> bytes:
    """The shadow of the granules that hold a valid object."""
    granules = round_up(size, GRANULE) // GRANULE
    plain = max(0, granules - REACH // GRANULE)
    return bytes(plain) + bytes(max(0, REACH - size + GRANULE * i) for i in range(plain, granules))


def shadow_address(builder: Builder, pointer: Value) -> Value:
    granule = builder.binary(Opcode.LSHR, builder.word(pointer), GRANULE_BITS)
    return builder.offset(builder.pointer(granule), SHADOW_OFFSET)


def next_frames(runtime: Runtime) -> Global:
    return runtime.thread_local("next_frame", runtime.module.pointer.array_of(FRAME_CLASSES))
