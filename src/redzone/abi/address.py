"""Address mode's shadow, frames and notes. The headers of checkers/address explain them."""

SHADOW_OFFSET = 0x7FFF8000
GRANULE_BITS = 3
GRANULE = 1 << GRANULE_BITS
REACH = 240  # the most valid bytes that one shadow byte can count

SMALLEST_FRAME = 64
FRAME_CLASSES = 11
FRAME_HEADER = 32  # the size of `struct rz_frame`
FRAME_NOTE_OFFSET = 8
FRAME_SLOT_OFFSET = 16
FRAME_MAGIC = 0x6D617266  # starts a frame's note
DYNAMIC_SIZE = 2**64 - 1  # of a variable whose frame holds its real size

MEMBER_NUMBER_BITS = 16  # a pointer's bounds in one word: its offset, then its array's number
CARRIED_PARAMETERS = 8  # the first so many can be passed with such a word
VARIABLE_NOTE_SIZE = 24

INIT_RECORD_HEADER = 24  # the bytes of `struct rz_init_record` that only the runtime uses


class Poison:
    """The shadow of a granule with no valid byte, which says why."""

    HEAP = 0xF0
    FREED = 0xF1
    STACK = 0xF2
    OUT_OF_SCOPE = 0xF3
    RETURNED = 0xF4
    GLOBAL = 0xF5
    USER = 0xF6
    CONTAINER = 0xF7
    COOKIE = 0xF8
    UNINITIALIZED = 0xF9  # a global whose initialiser has yet to run
    FIELD_PADDING = 0xFA


class SiteKind:
    """What a site's check hands over, besides an address."""

    FIXED = 0  # nothing: the members follow the address
    LOOP = 1  # a length, over which the members repeat at each `stride`
    ANCHORED = 2  # nothing, and the members are derived from the pointer `stride` bytes on
    DERIVED = 3  # the offset at which the members start, which are derived from the address
    # These three give the offset of an access that is outside the object at the address.
    LOCAL_BOUNDS = 4
    GLOBAL_BOUNDS = 5
    DYNAMIC_BOUNDS = 6  # a heap block or a VLA, whose size only the runtime knows
    OVERLAP = 7  # a copy to the address: how far that is from the source, less the size
    MEMBER_BOUNDS = 8  # how far into its array member the address is
    CARRIED_BOUNDS = 9  # the same, in one word with the member's place among the site's variables
    LEARNING = (
        10  # where the members start, which is outside what the `rz_extent` at the address knows
    )
