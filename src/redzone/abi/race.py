"""Race mode's filter and atomic operations. checkers/race/filter.h explains the filter."""

GRANULE = 8
WIDEST_TEST = 32  # a longer access is looked up by the runtime

# The fields of `struct rz_filter`, by how far they lie before its entries.
FILTER_HEAD = 2080
FILTER_TAIL = 1056
FILTER_WHOLE = 32
FILTER_SALT = 16
FILTER_MASK = 8


class Atomic:
    """What an atomic operation does, as bits."""

    READS = 1
    WRITES = 2
    UPDATES = READS | WRITES
    UNCHECKED = 4  # it orders, but is not looked at for races
