"""Where the tagging modes keep tags. checkers/tags/software/shadow.h explains the cells."""

TAG_GRANULE_BITS = 4
TAG_GRANULE = 1 << TAG_GRANULE_BITS
TAG_CELLS_BASE = 0x7FFF8000

# The lowest bit of a pointer's tag.
TAG_SHIFT_AARCH64 = 56
TAG_SHIFT_X86_64 = 36
