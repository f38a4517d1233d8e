"""Holds generated programs to their known verdicts, under each of our builds and under ASan.

    python tests/proof.py 5000

Many programs share one executable, which saves most of the time that starting compilers takes.
"""

import json
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from generators.address import generate
from support import CC, CLANG, asan_kind, run, succeed

from redzone.report.naming import symbolize
from redzone.report.records import VERSION_KEY, read_finding
from redzone.report.symbols import Symbolizer
from redzone.toolchain.find import find_toolchain

BATCH = 250
BUILDS = {
    "default": ([], "verify"),
    "without our optimisations": ([], "verify,plain"),
    "--strict": (["--strict"], "verify"),
}
FILE_SCOPE_NAME = re.compile(r"\b(main|published|spare|word|cell|sink|object|work|before|after)\b")
FUNCTION = re.compile(r"^(?:NOINLINE|static)[^=(]*?\b([a-z]\w*)\(", re.MULTILINE)

# With no file descriptors the reporter cannot start, and the raw records are read all at once.
DISPATCH = """
int atoi(const char *), setrlimit(int, const void *);
int main(int count, char **arguments) {
  if (count > 2) setrlimit(7, (long[]){0, 0});
  switch (atoi(arguments[1])) { %s }
}
"""


def renamed(seed):
    source = generate(seed).source
    names = "|".join(
        [FILE_SCOPE_NAME.pattern, *(rf"\b{name}\b" for name in FUNCTION.findall(source))]
    )
    return f'#line 1 "seed{seed}.c"\n' + re.sub(names, rf"\g<0>_{seed}", source)


def our_verdicts(program, seeds):
    runs = {seed: run(program, seed, "raw", REDZONE_OPTIONS="detect_leaks=0") for seed in seeds}
    records = {
        seed: json.loads(line)
        for seed, done in runs.items()
        for line in done.stderr.splitlines()
        if VERSION_KEY in line
    }
    findings = [*map(read_finding, records.values())]
    symbolize(findings, Symbolizer(lambda: find_toolchain().tool("llvm-symbolizer")))
    found = {seed: (f.kind, f.location.line) for seed, f in zip(records, findings, strict=True)}
    return {seed: found.get(seed, (runs[seed].returncode or None, None)) for seed in seeds}


def check_level(seeds, level, folder):
    source, program = folder / "batch.c", folder / "batch"
    cases = " ".join(f"case {seed}: main_{seed}(); break;" for seed in seeds)
    source.write_text("".join(map(renamed, seeds)) + DISPATCH % cases)
    second = folder / "second.c"
    second.write_text(
        "".join(generate(s).second_unit.replace("object", f"object_{s}") for s in seeds)
    )
    common = ["-g", "-w", "-pthread", level, source, second, "-o", program]
    for name, (flags, debug) in BUILDS.items():
        succeed(CC, *flags, *common, REDZONE_DEBUG=debug)
        for seed, verdict in our_verdicts(program, seeds).items():
            known = generate(seed)
            if verdict != (known.expect, known.line):
                yield f"seed {seed} {level}, {name}: {verdict}, not {(known.expect, known.line)}"
    succeed(*CLANG, "-fsanitize=address", *common)
    for seed in seeds:
        known = generate(seed)
        kind = asan_kind(run(program, seed, ASAN_OPTIONS="symbolize=0:detect_leaks=0").stderr)
        if (kind is None) != (known.expect is None):
            yield (
                ASAN_MISS
                if known.asan_may_miss and not kind
                else f"seed {seed} {level}, ASan: {kind}, not {known.expect}"
            )


ASAN_MISS = "a bug that only ASan misses"


def disagreements(seeds):
    levels = {}
    for seed in seeds:
        levels.setdefault(generate(seed).level, []).append(seed)
    with tempfile.TemporaryDirectory() as folder:
        return [
            line
            for level, same in levels.items()
            for line in check_level(same, level, Path(folder))
        ]


def main(count):
    batches = [range(first, min(first + BATCH, count)) for first in range(0, count, BATCH)]
    with ProcessPoolExecutor() as pool:
        found = Counter(line for lines in pool.map(disagreements, batches) for line in lines)
    misses = found.pop(ASAN_MISS, 0)
    bugs = sum(generate(seed).expect is not None for seed in range(count))
    print(
        *found,
        f"{count} programs, {bugs} with a bug: {len(found)} disagreements; ASan missed {misses}",
        sep="\n",
    )
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
