"""Turns a command line into the options of its mode's pass."""

import os
import re
from collections.abc import Sequence
from itertools import pairwise

from redzone.driver.arguments import Request, sanitizers_in
from redzone.errors import RedzoneError
from redzone.instrument.options import (
    AddressOptions,
    PassOptions,
    PruneOptions,
    RaceOptions,
    RealtimeOptions,
    TagOptions,
    TypeOptions,
    UninitOptions,
)

# Settings of LLVM's own pass that would find more, or that move its shadow.
_NOT_OURS = re.compile(r"mapping-.*|force-dynamic-shadow|kernel")
_OFF = ("0", "false")


def debugging(aid: str) -> bool:
    """For our own tests: `verify` runs LLVM's verifier, and `plain` turns our optimisations off."""
    return aid in os.environ.get("REDZONE_DEBUG", "").split(",")


def options_for(
    request: Request, level: str, unpadded_globals: tuple[str, ...] = (), job: Sequence[str] = ()
) -> PassOptions:
    """`job` is the command of clang's front end, if that made the IR. Some passes take None."""
    optimised, optimise_checks = level != "0", not debugging("plain")
    match request.mode.runtime:
        case "uninit":
            return UninitOptions(optimised)
        case "address" | "address+uninit":
            has_pointer_checks = "pointer-overflow" in sanitizers_in([*job])
            options = AddressOptions(
                optimised, optimise_checks, request.strict, has_pointer_checks, unpadded_globals
            )._replace(has_ignore_list=bool(request.ignore_lists))
            return (
                _with_asans_flags(options, job) if "address" in sanitizers_in([*job]) else options
            )
        case "race":
            # clang's driver makes these of -fno-sanitize-thread-memory-access and -atomics.
            settings = _values(job, "-tsan-instrument-")
            accesses, atomics = (
                settings.get(x) not in _OFF for x in ("memory-accesses", "atomics")
            )
            return RaceOptions(optimised, optimise_checks, accesses, atomics)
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


def _with_asans_flags(options: AddressOptions, job: Sequence[str]) -> AddressOptions:
    """Those of clang's front end, and the -mllvm settings that builds are known to use."""
    flags = _values(job, "-fsanitize-address-")
    settings = _values([word for flag, word in pairwise(job) if flag == "-mllvm"], "-asan-")
    for name, value in settings.items():
        if _NOT_OURS.fullmatch(name) and value not in _OFF:
            raise RedzoneError(f"mode address cannot do -mllvm -asan-{name}. Leave it out.")
    use_after_return = (flags | settings).get("use-after-return", "runtime")
    if use_after_return not in ("always", "never", "runtime"):
        raise RedzoneError("-asan-use-after-return must be always, never or runtime.")
    # clang's driver makes these of -fsanitize=pointer-compare and pointer-subtract.
    asked = (name for name, value in settings.items() if value not in _OFF)
    pairs = {name.removeprefix("detect-invalid-pointer-") for name in asked}
    return options._replace(
        unpadded_globals=("*",) if settings.get("globals") in _OFF else options.unpadded_globals,
        checks_scopes="use-after-scope" in flags and settings.get("use-after-scope") not in _OFF,
        use_after_return="never" if settings.get("stack") in _OFF else use_after_return,
        poisons_any_cookie="poison-custom-array-cookie" in flags,
        outlines_checks=settings.get("instrumentation-with-call-threshold") == "0",
        checks_comparisons=not pairs.isdisjoint({"pair", "cmp"}),
        checks_subtractions=not pairs.isdisjoint({"pair", "sub"}),
    )


def _values(words: Sequence[str], prefix: str) -> dict[str, str]:
    """The last value of each flag that starts with `prefix`, by the rest of its name."""
    named = (word.removeprefix(prefix) for word in words if word.startswith(prefix))
    return dict(flag.partition("=")[::2] for flag in named)
