"""Uninit mode's shadow and its cold paths. The headers of checkers/uninit explain them."""

UNINIT_FLIPPED_BIT = 46
UNINIT_SHADOW_OFFSET = 0x7FFF8000  # which puts it just after address mode's
UNINIT_FLAGS_BASE = 0x4200_0000_0000
UNINIT_GRANULE_BITS = 4
UNINIT_GRANULE = 1 << UNINIT_GRANULE_BITS
UNINIT_ANY_START = 0xFC  # the flags of an object's first granule, if they name no origin

UNINIT_ORIGIN_SIZE = 32  # of a `struct rz_local_origin`, whose fields follow
UNINIT_ORIGIN_SHADOW = 8
UNINIT_ORIGIN_START = 16

UNINIT_ARGUMENTS = 12  # the first so many can be passed with a mask
UNINIT_RESULTS = 2  # and so many fields returned with one
UNINIT_EXPOSED_AT_ONCE = 3
UNINIT_NEEDS_ALL = 0x10  # flags beside a use: each of the bytes must be unset; it is a bool
UNINIT_IS_BOOL = 0x20
UNINIT_OPERANDS_BELOW = 128  # how far below the stack pointer a stub leaves its operands


class Errand:
    """Why a stub enters the runtime. Each has its operands, and then its three bytes of detail."""

    LOAD = 0  # shadow; size, is a bool. Gives the mask
    SETTLE = 1  # shadow, size. Leaves only unset bytes in the shadow
    STORE = 2  # shadow, which holds a mask, size, origin
    COMPARE = 3  # two values and their masks; bits, predicate. Gives 1 if that leaves it open
    BRANCH = 4  # the same and an origin, for a branch on the result
    USE = 5  # origin, the name of a callee; an `enum rz_use`
    PASS = 6  # mask, callee, origin; index
    RECEIVE = 7  # room for the masks, the function; how many. Gives that room
    RETURN = 8  # mask, where the return address is, origin; field
    RESULT = 9  # the return address of the last call; field, is the last. Gives the mask
    EXPOSE = 10  # callee, pointers; for each its granules, or 0 for all that follow in its object
    # Shadow, the name of a callee; size, the bytes that are used, and an `enum rz_use` with flags.
    LOAD_TO_USE = 11
    MEMCMP = 12  # two pointers, size, the name of the callee
    POINTER = 13  # one that is negative. Gives its mask
    USE_POINTER = 14  # the same, the name of a callee; an `enum rz_use`


class Use:
    """What a value decides."""

    BRANCH = 0
    ADDRESS = 1
    SIZE = 2
    TARGET = 3
    ARGUMENT = 4
    STATUS = 5
    BYTES = 6
