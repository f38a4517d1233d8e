"""Holds generated programs to their known verdicts in mode uninit, with Valgrind as a second judge.

    python tests/uninit_proof.py 5000

Many programs share one executable, which forks for each.
"""

import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from generators.uninit import LIBRARY, PRELUDE, generate
from support import CC, CLANG, succeed

BATCH = 250
FOUND = 77
BUILDS = {
    "uninit -O0": ("--mode=uninit", "-O0"),
    "uninit -O2": ("--mode=uninit", "-O2"),
    "address+uninit -O2": ("--mode=address+uninit", "-O2"),
}
VALGRIND = "Valgrind -O0"

DISPATCH = """
#include <fcntl.h>
#include <sys/wait.h>
int main(void) {
  static void (*const programs[])(void) = {%s};
  for (size_t i = 0; i < sizeof programs / sizeof *programs; i++) {
    int status;
    if (!fork()) {
      dup2(open("/dev/null", O_WRONLY), 1);
      programs[i]();
      exit(0);
    }
    wait(&status);
    dprintf(1, "%%d\\n", WIFEXITED(status) ? WEXITSTATUS(status) : -1);
  }
}
"""


def statuses(seeds, builds=BUILDS, *, with_valgrind=False):
    """By build, each program's exit status."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source, library, program = folder / "batch.c", folder / "library.c", folder / "batch"
        mains = ", ".join(f"main_{seed}" for seed in seeds)
        source.write_text(PRELUDE + "".join(generate(s)[0] for s in seeds) + DISPATCH % mains)
        library.write_text(LIBRARY)
        succeed(*CLANG, "-O2", "-c", library, "-o", folder / "library.o")
        common = ["-w", "-pthread", source, folder / "library.o", "-o", program]
        options = f"exitcode={FOUND}:symbolize=0:detect_leaks=0"
        outputs = {}
        for build, flags in builds.items():
            succeed(CC, *flags, *common, REDZONE_DEBUG="verify")
            outputs[build] = succeed(program, REDZONE_OPTIONS=options, REDZONE_FORMAT="asan")
        if with_valgrind:
            succeed(*CLANG, "-O0", *common)
            outputs[VALGRIND] = succeed("valgrind", "-q", f"--error-exitcode={FOUND}", program)
    return {
        build: dict(zip(seeds, map(int, done.stdout.split()), strict=True))
        for build, done in outputs.items()
    }


def verdicts(by_seed):
    """The seeds of each outcome: found, missed, clean, or a false alarm or some other failure."""
    outcomes = {"found": [], "missed": [], "clean": [], "wrong": []}
    for seed, status in by_seed.items():
        expected = {FOUND: "found", 0: "missed"} if generate(seed)[1] else {0: "clean"}
        outcomes[expected.get(status, "wrong")].append(seed)
    return outcomes


def _judge(seeds):
    return statuses(seeds, with_valgrind=bool(shutil.which("valgrind")))


def main(count):
    batches = [range(first, min(first + BATCH, count)) for first in range(0, count, BATCH)]
    merged = {}
    with ProcessPoolExecutor() as pool:
        for batch in pool.map(_judge, batches):
            for build, by_seed in batch.items():
                merged.setdefault(build, {}).update(by_seed)
    has_failed = False
    for build, by_seed in merged.items():
        outcomes = verdicts(by_seed)
        counts = Counter({outcome: len(seeds) for outcome, seeds in outcomes.items()})
        share = counts["found"] / max(counts["found"] + counts["missed"], 1)
        print(f"{build}: {dict(counts)}; {share:.1%} of the bugs")
        for outcome in ("wrong", "missed"):
            for seed in outcomes[outcome][:8]:
                print(f"  {outcome}: {seed}, {generate(seed)[2]}")
        has_failed |= build != VALGRIND and (bool(counts["wrong"]) or share < 0.95)
    return has_failed


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
