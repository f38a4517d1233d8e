"""What marks the record in a nonblocking function's frame. See checkers/realtime/regions.h."""

REGION_SEAL = 0x6E6F6E626C6F636B
