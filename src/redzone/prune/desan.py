"""DESAN's policy, for comparison with its paper. It is lossy: it removes checks that find bugs.

Of each variable's checks it keeps every WRITE and UNKNOWN, the first, and the first READ after a
WRITE or an UNKNOWN. It knows nothing of `free`, offsets or control flow.
"""

from redzone.prune.checks import Check, Fate
from redzone.prune.variables import READ, Subject


def drop_later_reads(checks: list[Check], subjects: list[Subject]) -> None:
    latest: dict[object, str] = {}
    for check, (variable, use) in zip(checks, subjects, strict=True):
        before = latest.get((check.sanitizer, variable))
        latest[check.sanitizer, variable] = use
        if not check.can_be_removed:
            continue
        if use != READ:
            check.fate = Fate("kept", f"it is a {use}".replace("a U", "an U"))
        elif not before:
            check.fate = Fate("kept", "it is the first check of its variable")
        elif before != READ:
            check.fate = Fate("kept", f"it is the first READ since its variable's last {before}")
        else:
            check.fate = Fate("removed", "it follows another READ of its variable (lossy)")
