#!/usr/bin/env python3
"""What ten times the heap costs to run, and a function ten times as long costs to compile."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from suite import DRIVERS, call, child_seconds

DECLARATIONS = "struct node { struct node *next; int cells[8]; }; void use(int *);"

# Branches, calls, loops, fields and locals, so that each of the pass's analyses has work.
STATEMENTS = """
  if (p->next) {{ p->cells[{cell}] += q[i + {n}]; p = p->next; }}
  {{ int local = p->cells[i]; if (local == {n}) use(&local); }}
  for (int j = 0; j < i; j++) q[j] ^= q[j + 1] + {n};
"""


def function_of(length: int) -> str:
    body = "".join(STATEMENTS.format(n=n, cell=n % 8) for n in range(length))
    return f"{DECLARATIONS} void f(struct node *p, int *q, long i) {{{body}}}"


def growth(command_for: Callable[[int], list[object]]) -> float:
    """The fastest of three runs at scale 10, over that at scale 1."""

    def seconds(scale: int) -> float:
        start = child_seconds()
        call(*command_for(scale))
        return child_seconds() - start

    small, large = (min(seconds(scale) for _ in range(3)) for scale in (1, 10))
    return large / small


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for scale in (1, 10):
            (folder / f"{scale}.c").write_text(function_of(50 * scale))
        for compiler in ("clang", "redzone-cc"):
            call(compiler, "-O2", DRIVERS / "churn.c", "-o", folder / "churn")
            heap = growth(lambda scale: [folder / "churn", scale])
            print(f"{compiler:11} ten times the heap: {heap:.1f}x")
            for level in ("-O0", "-O2"):
                command = [compiler, level, "-g", "-c", "-o", folder / "f.o"]
                length = growth(lambda scale, command=command: [*command, folder / f"{scale}.c"])
                print(f"{compiler:11} ten times the function, at {level}: {length:.1f}x")


if __name__ == "__main__":
    main()
