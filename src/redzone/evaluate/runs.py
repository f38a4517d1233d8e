"""Runs a build's workload, or a command that should end in a report."""

import hashlib
import os
from itertools import islice
from pathlib import Path

from redzone import modes
from redzone.evaluate import steps
from redzone.evaluate.builds import Build
from redzone.evaluate.steps import Record
from redzone.report import clang, naming
from redzone.report.finding import ALIASING, RACE, UNDEFINED, Finding
from redzone.report.symbols import Symbolizer
from redzone.toolchain.find import find_toolchain

# The statuses with which a build ends after it has done all its work, and what it found meanwhile.
_AFTER_GOING_ON = {
    (modes.UBSAN.status, UNDEFINED),
    (modes.RACE.status, RACE),
    (modes.TYPE.status, ALIASING),
}
_MOST_LINES = 100_000  # a sanitizer that repeats its reports can write gigabytes


def run(build: Build, command: str, log: Path, *, must_succeed: bool) -> Record:
    # Every build then reports in clang's words.
    done = build.measure(command, log, {"REDZONE_FORMAT": "asan"}, build.manifest.run_timeout)
    with open(f"{log}.err", encoding="utf-8", errors="replace") as errors:
        findings = clang.parse(islice(errors, _MOST_LINES))
    naming.symbolize(findings, Symbolizer(lambda: find_toolchain().tool("llvm-symbolizer")))
    naming.finish(findings)
    with open(f"{log}.out", "rb") as output:
        done["output"] = hashlib.file_digest(output, "sha256").hexdigest()
    done["findings"] = [*map(_name, findings)]
    went_on = (done["status"], *{finding.kind for finding in findings}) in _AFTER_GOING_ON
    if must_succeed and done["status"] and not went_on:
        found = f", after {done['findings'][0]}" if findings else ""
        done["failure"] = f"a {build.compiler.label} run {steps.describe(done['status'])}{found}"
    return done


def _name(finding: Finding) -> str:
    place = finding.location
    if not place or not place.file:
        return finding.kind
    return f"{finding.kind} at {os.path.basename(place.file)}:{place.line}"
