"""Rewrites a project's sources so that each site has bugs that `mutant.h` can switch on.

    p = malloc(n);      p = MUTANT_BLOCK(2, free, malloc(MUTANT_SIZE(0, 1, n)));
    free(p);        ->  if (mutant_is(3)) {} else free(p);
    lock(m);            if (mutant_drops_lock(4)) {} else lock(m);

Every line keeps its number.
"""

import re
from pathlib import Path
from typing import NamedTuple

KINDS = SHORTER, HALVED, FREED, LEAKED, UNLOCKED = (
    "Allocation one byte or element shorter", "Allocation halved", "Early free", "Dropped free",
    "Dropped lock",
)  # fmt: skip
UNSET = "Dropped initialisation"

_INITIALISES = r"memset|(?:[\w.]|->)+(?:->|\.)\w+(?= = (?:0|NULL|false);)"
_BRACKETS = r"[(\[](?:[^()\[\]]|[(\[](?:[^()\[\]]|\([^()]*\))*[)\]])*[)\]]"  # up to three deep
_LAST_ARGUMENT = re.compile(rf"(?:[^,()\[\]]|{_BRACKETS})+$")


class Mutant(NamedTuple):
    number: int
    kind: str
    place: str


def plant(tree: Path, sites: dict[str, str], *, leaves_unset: bool) -> list[Mutant]:
    mutants: list[Mutant] = []

    def number(kind: str, match: re.Match[str]) -> int:
        line = match.string.count("\n", 0, match.end(1)) + 1
        mutants.append(Mutant(len(mutants), kind, f"{path.name}:{line}"))
        return len(mutants) - 1

    def allocation(match: re.Match[str]) -> str:
        if match.string[match.string.rfind("\n", 0, match.start()) + 1].isalpha():
            return match[0]  # it is being declared
        before, name, (opening, *_, closing), arguments = *match.groups(), match[3][1:-1]
        shorter, halved, freed = (number(kind, match) for kind in (SHORTER, HALVED, FREED))
        arguments = _LAST_ARGUMENT.sub(rf"MUTANT_SIZE({shorter}, {halved}, \g<0>)", arguments)
        call = f"{name}{opening}{arguments}{closing}"
        return f"{before}MUTANT_BLOCK({freed}, {sites.get('free', 'free')}, {call})"

    def guarded(kind: str, test: str, names: str, text: str) -> str:
        return re.sub(
            rf"(?m)^([ \t]+)(?=(?:{names})[ (].*;)",
            lambda match: f"{match[1]}if ({test}({number(kind, match)})) {{}} else ",
            text,
        )

    for path in sorted(tree.glob(sites["files"])):
        text = path.read_text("latin-1")
        if leaves_unset:
            path.write_text(guarded(UNSET, "mutant_is", _INITIALISES, text), "latin-1")
            continue
        text = re.sub(rf"((?:[=)]|return) *)({sites['allocate']}) ?({_BRACKETS})", allocation, text)
        text = guarded(LEAKED, "mutant_is", sites["release"], text)
        if "lock" in sites:
            text = guarded(UNLOCKED, "mutant_drops_lock", sites["lock"], text)
        path.write_text(text, "latin-1")
    return mutants
