#!/usr/bin/env python3
"""What the driver costs, and ten times the heap, a function's length or the number of findings."""

import os
import resource
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from redzone.toolchain.find import find_toolchain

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


def fastest(command: list[object], runs: int) -> float:
    def seconds() -> float:
        start = child_seconds()
        call(*command)
        return child_seconds() - start

    return min(seconds() for _ in range(runs))


def function_of(length: int) -> str:
    body = "".join(STATEMENTS.format(n=n, cell=n % 8) for n in range(length))
    return f"{DECLARATIONS} void f(struct node *p, int *q, long i) {{{body}}}"


def growth(command_for: Callable[[int], list[object]]) -> float:
    return fastest(command_for(10), runs=3) / fastest(command_for(1), runs=3)


def heap_growth(compiler: list[str], folder: Path) -> float:
    call(*compiler, "-O2", CHURN, "-o", folder / "churn")
    return growth(lambda scale: [folder / "churn", scale])


def driver_seconds(folder: Path) -> float:
    """What a small file takes to compile, beyond what it takes with clang's ASan."""
    flags = ["-fsanitize=address", "-g", "-c", ROOT / "examples" / "valid.c", "-o", folder / "f.o"]
    ours = fastest(["redzone-cc", *flags], runs=20)
    return ours - fastest([*find_toolchain().command(), *flags], runs=20)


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
        print(f"the driver adds {driver_seconds(folder):.2f} s")
        # A larger heap misses the CPU's caches more often, in a native build too.
        for name, compiler in ("redzone", ["redzone-cc"]), ("native", find_toolchain().command()):
            print(f"ten times the heap, {name}: {heap_growth(compiler, folder):.1f}x")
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
