"""Type mode's shadow and tables. shadow.h and types.h of checkers/type explain them."""

SHADOW_FLIPPED_BIT = 46
SKEW = 0x2B540  # a processor confuses addresses with the same low bits, so each plane lies further
CELL_NUMBER = 0x7FFF  # the bits of a cell that hold its type's number

TYPE_DEPTH = 4  # of a type's lineage and of its path. A shorter list only aliases more
AGREED_TYPES = 8  # how many others a `struct rz_tag` remembers

CHECKED_SIGNATURE = 0x3D1A7C5E9B24F6D8  # just before the code of each checked function
