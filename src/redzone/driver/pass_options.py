"""Turns a command line into the options of its mode's pass."""

import os
from collections.abc import Sequence

from redzone.driver.arguments import Request, sanitizers_in
from redzone.instrument.options import (
    AddressOptions,
    PassOptions,
    PruneOptions,
    RaceOptions,
    RealtimeOptions,
    TagOptions,
    TypeOptions,
)


def debugging(aid: str) -> bool:
    """For our own tests: `verify` runs LLVM's verifier, and `plain` turns our optimisations off."""
    return aid in os.environ.get("REDZONE_DEBUG", "").split(",")


def options_for(
    request: Request, level: str, unpadded_globals: tuple[str, ...] = (), job: Sequence[str] = ()
) -> PassOptions:
    """`job` is the command of clang's front end, if that made the IR. Some passes take None."""
    optimised, optimise_checks = level != "0", not debugging("plain")
    match request.mode.runtime:
        case "address":
            has_pointer_checks = "pointer-overflow" in sanitizers_in([*job])
            return AddressOptions(
                optimised, optimise_checks, request.strict, has_pointer_checks, unpadded_globals
            )
        case "race":
            return RaceOptions(optimised, optimise_checks)
        case "tag":
            return TagOptions(optimised, optimise_checks, unpadded_globals)
        case "type":
            is_cxx = bool(job) and "++" in job[-2]
            return TypeOptions(optimised, optimise_checks, is_cxx, "-relaxed-aliasing" in job)
        case "realtime":
            return RealtimeOptions(request.nonblocking)
        case "clang":
            return PruneOptions(optimised, request.policy or "sound")
    return None
