#!/usr/bin/env python3
"""What ten times the heap, the length of a function and the number of findings each cost."""

import os
import resource
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CHURN = ROOT / "src" / "redzone" / "evaluate" / "benchmark" / "churn.c"

DECLARATIONS = "struct node { struct node *next; int cells[8]; }; void use(int *);"

# Branches, calls, loops, fields and locals, so that each of the pass's analyses has work.
STATEMENTS = """
  if (p->next) {{ p->cells[{cell}] += q[i + {n}]; p = p->next; }}
  {{ int local = p->cells[i]; if (local == {n}) use(&local); }}
  for (int j = 0; j < i; j++) q[j] ^= q[j + 1] + {n};
"""


def call(*command: object) -> None:
    subprocess.run([*map(str, command)], stdout=subprocess.DEVNULL, check=True)


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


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


def report_seconds(folder: Path, count: int, distinct: int) -> float:
    """To merge one log of `count` findings, each with three stacks."""
    example = ROOT / "examples" / "use_after_free.c"
    line = subprocess.run(
        ["redzone", "run", example],
        env=os.environ | {"REDZONE_FORMAT": "json"}, capture_output=True, text=True, check=False,
    ).stderr  # fmt: skip
    with open(folder / "log", "w") as log:
        log.writelines(line.replace('"main"', f'"f{n % distinct}"') for n in range(count))
    start = child_seconds()
    command = ["redzone", "report", folder / "log", "--format=json", "-o", folder / "merged"]
    subprocess.run(command, check=False)
    seconds = child_seconds() - start
    with open(folder / "merged") as merged:
        assert sum(1 for _ in merged) == distinct
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for scale in (1, 10):
            (folder / f"{scale}.c").write_text(function_of(50 * scale))
        call("redzone-cc", "-O2", CHURN, "-o", folder / "churn")
        print(f"ten times the heap: {growth(lambda scale: [folder / 'churn', scale]):.1f}x")
        for level in ("-O0", "-O2"):
            command = ["redzone-cc", level, "-g", "-c", "-o", folder / "f.o"]
            length = growth(lambda scale, command=command: [*command, folder / f"{scale}.c"])
            print(f"ten times the function, at {level}: {length:.1f}x")
        for count in (100_000, 1_000_000):
            for distinct in (count // 100, count):
                seconds = report_seconds(folder, count, distinct)
                print(f"redzone report: {count} findings, {distinct} distinct: {seconds:.1f} s")


if __name__ == "__main__":
    main()
