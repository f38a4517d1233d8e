"""CTest's resources. Tests that ask for any take turns, so each draws on the whole supply."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from redzone.errors import RedzoneError

_NAMED = re.compile(r'^set\(CTEST_RESOURCE_SPEC_FILE "(.*)"\)$', re.MULTILINE)

Supply = dict[tuple[str, str], int]  # by type and id, the free slots
Need = tuple[str, int]  # a type, and how many slots of one resource


def specification_of(build: Path) -> Path | None:
    """The file that the project names in CTEST_RESOURCE_SPEC_FILE."""
    listing = build / "CTestTestfile.cmake"
    named = _NAMED.search(listing.read_text(errors="replace")) if listing.exists() else None
    return build / named[1] if named else None


def variables_for(groups: list[dict[str, Any]], specification: Path) -> dict[str, str] | None:
    """Those that tell a test what it has been given. None if there is not enough."""
    needs = [[(r[".type"], r["slots"]) for r in group["requirements"]] for group in groups]
    ids = next(
        _allocations([need for group in needs for need in group], _read(specification)), None
    )
    if ids is None:
        return None
    variables, given = {"CTEST_RESOURCE_GROUP_COUNT": str(len(needs))}, iter(ids)
    for number, group in enumerate(needs):
        by_type: dict[str, list[str]] = {}
        for type_, slots in group:
            by_type.setdefault(type_, []).append(f"id:{next(given)},slots:{slots}")
        prefix = f"CTEST_RESOURCE_GROUP_{number}"
        variables[prefix] = ",".join(sorted(by_type))
        variables |= {f"{prefix}_{type_.upper()}": ";".join(ids) for type_, ids in by_type.items()}
    return variables


def _read(specification: Path) -> Supply:
    try:
        (local,) = json.loads(specification.read_text(encoding="utf-8-sig"))["local"]
        return {
            (type_, each["id"]): int(each.get("slots", 1))
            for type_, resources in local.items()
            for each in resources
        }
    except (ValueError, LookupError, TypeError, AttributeError):
        raise RedzoneError(f"{specification} is no resource specification of CTest's.") from None


def _allocations(needs: list[Need], supply: Supply) -> Iterator[list[str]]:
    """Each way to give every need an id. The emptiest resource is tried first, as by CTest."""
    if not needs:
        yield []
        return
    (type_, slots), *rest = needs
    if sum(n for t, n in needs if t == type_) > sum(
        n for (t, _), n in supply.items() if t == type_
    ):
        return
    # Two with as many free slots are alike.
    choices = {
        free: id_ for (t, id_), free in reversed(supply.items()) if t == type_ and free >= slots
    }
    for free, id_ in sorted(choices.items(), reverse=True):
        for others in _allocations(rest, supply | {(type_, id_): free - slots}):
            yield [id_, *others]
