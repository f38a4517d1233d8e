"""The numbers that checked code and the runtime agree on, a module for each part of the runtime.

A pass imports them. For the C side, `toolchain/unit.py` writes each module as a header:

    abi/address.py                  address_abi.h
    REACH = 240              ->     #define RZ_REACH 0xf0
    class Poison: HEAP = 0xF0       enum rz_poison { RZ_POISON_HEAP = 0xf0 };

So they are plain ints that are not negative. C holds its structs to the sizes and offsets among
them by static assertions. Object files outlive a release: to change a number breaks those.
"""
