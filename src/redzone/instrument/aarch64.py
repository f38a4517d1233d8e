"""The way from a failed inline test into the runtime: runtime/base/entry_aarch64.h.

The call goes through no PLT, which would change x16 and x17 with their arguments.
"""

CLOBBERS = "~{x16},~{x17},~{lr},~{cc}"
PASSED = ".Lrz_passed${:uid}"


def call(entry: str) -> str:
    return (
        f"adrp x30, :got:__redzone_{entry}\nldr x30, [x30, :got_lo12:__redzone_{entry}]\nblr x30\n"
    )
