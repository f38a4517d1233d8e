"""What each pass can be told. driver/pass_options.py fills these in from a command line.

They stand apart from the passes so that a compile imports only the pass that it runs.
"""

from typing import NamedTuple


class AddressOptions(NamedTuple):
    optimised: bool = True  # whether the program is, so that its loops are worth looking at
    optimise_checks: bool = True
    strict: bool = False
    keeps_pointer_checks: bool = False  # the user asked for UBSan's, which --strict also uses
    unpadded_globals: tuple[str, ...] = ()  # globs
    whole_globals: frozenset[str] | None = None  # of C: the names whose address the source takes
    has_ignore_list: bool = False
    checks_scopes: bool = True
    use_after_return: str = "runtime"  # or always, or never
    poisons_any_cookie: bool = False  # of new[], even in memory that is not the heap's
    outlines_checks: bool = False
    checks_comparisons: bool = False  # of pointers into different objects
    checks_subtractions: bool = False


class UninitOptions(NamedTuple):
    optimised: bool = True


class RaceOptions(NamedTuple):
    optimised: bool = True
    optimise_checks: bool = True
    checks_accesses: bool = True
    checks_atomics: bool = True  # they order threads all the same


class TagOptions(NamedTuple):
    optimised: bool = True
    optimise_checks: bool = True
    unpadded_globals: tuple[str, ...] = ()


class TypeOptions(NamedTuple):
    optimised: bool = True
    optimise_checks: bool = True
    is_cxx: bool = False
    relaxed_aliasing: bool = False  # -fno-strict-aliasing


class RealtimeOptions(NamedTuple):
    nonblocking: tuple[str, ...] = ()  # globs for more functions that must not block


class PruneOptions(NamedTuple):
    optimised: bool = True
    policy: str = "sound"


PassOptions = (
    AddressOptions
    | UninitOptions
    | RaceOptions
    | TagOptions
    | TypeOptions
    | RealtimeOptions
    | PruneOptions
    | None
)
