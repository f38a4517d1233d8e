"""Compares each program's first report, when pruned, with that under the stock sanitizer.

python tests/prune_proof.py 1000
"""

import signal
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from functools import partial

import proof
from generators import prune as prune_generator
from support import CC, CLANG, CLANGXX, CXX, run, succeed, write
from support.corpus import CASES

from redzone.report import clang, naming
from redzone.report.symbols import Symbolizer
from redzone.toolchain.find import find_toolchain

MODES = {"address": "clang-asan", "undefined": "ubsan", "memory": "msan"}
LEVELS = ("-O0", "-O2")
BATCH = 250


def compilers(sanitizer, policy):
    if policy == "stock":
        return [[*compiler, f"-fsanitize={sanitizer}"] for compiler in (CLANG, CLANGXX)]
    return [
        [compiler, f"--mode={MODES[sanitizer]}", f"--policy={policy}"] for compiler in (CC, CXX)
    ]


def outcomes(program, runs, options, has_bug):
    """For each run, its first report or, if it has none, its status and output.

    A program with a bug that no check sees may print anything.
    """
    variables = dict.fromkeys(("ASAN_OPTIONS", "MSAN_OPTIONS"), f"symbolize=0:{options}")
    variables["UBSAN_OPTIONS"] = "symbolize=0:report_error_type=1"
    done = [run(program, *words, REDZONE_FORMAT="asan", **variables) for words in runs]
    firsts = [clang.parse(each.stderr.splitlines())[:1] for each in done]
    findings = [finding for first in firsts for finding in first]
    naming.symbolize(findings, Symbolizer(lambda: find_toolchain().tool("llvm-symbolizer")))
    naming.finish(findings)
    return [
        essence(first[0]) if first else (None, each.returncode, has_bug or each.stdout)
        for first, each in zip(firsts, done, strict=True)
    ]


def is_report(outcome):
    """Under -fsanitize-trap, the signal is all that a failed check shows."""
    return bool(outcome[0]) or outcome[1] == -signal.SIGILL


def essence(finding):
    place = finding.location and finding.location[1:4]
    if finding.kind == "stack-overflow":  # the column varies from run to run
        place = place[:2]
    return finding.kind, finding.check, finding.access, finding.size, place


def compare(label, build, runs, policies, options="detect_leaks=0", has_bug=False):
    """Counts the programs, their reports and each policy's faults. Sound's are named too."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        stock, *pruned = (outcomes(build(p), runs, options, has_bug) for p in ("stock", *policies))
    counts = Counter(programs=len(runs), reports=sum(map(is_report, stock)))
    for policy, ours in zip(policies, pruned, strict=True):
        for words, expected, found in zip(runs, stock, ours, strict=True):
            if found != expected:
                counts[f"{policy} {'lost' if expected[0] and not found[0] else 'changed'}"] += 1
                if policy == "sound":
                    counts[f"{label} {words}: {found}, not {expected}"] += 1
    return counts


def generated(sanitizer, level, seeds, policies=("sound", "desan"), flags=(), memory=False):
    """`memory` takes the programs from generator.py."""
    if memory:
        text = "".join(map(proof.renamed, seeds))
    else:
        text = prune_generator.PRELUDE + "".join(
            prune_generator.generate(sanitizer, s) for s in seeds
        )
    cases = " ".join(f"case {seed}: main_{seed}(); break;" for seed in seeds)

    def build(policy):
        source = write("batch.c", text + proof.DISPATCH % cases)
        common = ["-g", "-w", "-pthread", "-fno-strict-aliasing", level, *flags, source]
        succeed(*compilers(sanitizer, policy)[0], *common, REDZONE_DEBUG="verify")
        return "./a.out"

    return compare(f"{sanitizer} {level}", build, [[seed] for seed in seeds], policies)


def from_corpus(case, policies=("sound", "desan")):
    def build(policy):
        return case.build(compilers("address", policy))

    return compare(str(case), build, case.runs, policies, case.header("options"), bool(case.kinds))


def call(job):
    return job()


def main(count):
    batches = [range(first, min(first + BATCH, count)) for first in range(0, count, BATCH)]
    parts = {
        f"{sanitizer}, {'memory errors' if memory else 'overlapping checks'}": [
            partial(generated, sanitizer, level, seeds, memory=memory)
            for level in LEVELS
            for seeds in batches
        ]
        for sanitizer, memory in [("address", True), *((name, False) for name in MODES)]
    }
    parts["address, corpus"] = [partial(from_corpus, case) for case in CASES if case.kinds]
    is_sound = True
    with ProcessPoolExecutor() as pool:
        for title, jobs in parts.items():
            total = sum(pool.map(call, jobs), Counter())
            print(title, *(f"  {name}: {n}" for name, n in total.items()), sep="\n", flush=True)
            is_sound &= not (total["sound lost"] or total["sound changed"])
    return not is_sound


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
