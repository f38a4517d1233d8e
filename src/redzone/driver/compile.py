"""Runs one of clang's compile jobs in stages, with our passes between them.

front end -> bitcode -> our passes around the optimiser -> bitcode -> code generator
"""

import gc
import os
import re
import subprocess
import sys
from pathlib import Path

from redzone import llvm, system_headers
from redzone.driver.arguments import Request
from redzone.driver.jobs import Job
from redzone.driver.pass_options import debugging, options_for
from redzone.errors import RedzoneError
from redzone.instrument import instrument, passes_for
from redzone.instrument.lto import keep_library_calls
from redzone.modes import X86_64
from redzone.toolchain.find import Toolchain

# The optimiser runs in this process, which saves a start of clang and a trip through bitcode.
# These flags add to its pipeline in ways that only clang knows.
_NEEDS_CLANGS_OPTIMISER = re.compile(
    r"-(mllvm|R.*|opt-record-.*|coverage-.*|fpass-plugin=.*|fveclib=.*"
    r"|fprofile-.*|fmemory-profile.*|fpseudo-probe.*|fdebug-info-for-profiling|fenable-matrix"
    r"|fsanitize-coverage.*|fmerge-functions|fxray-.*|ftime-report.*|mcmodel=.*)"
)
# With these the optimiser would leave work to the link, such as splitting coroutines, or embed a
# copy of the module that has no checks yet. The passes need finished code, so it never sees them.
_PREPARES_FOR_LTO = re.compile(r"-(flto(=.*)?|ffat-lto-objects|funified-lto)")
_ADD_CHECKS = (
    "-fsanitize=",
    "-fsanitize-address",
    "-fsanitize-system-ignorelist",
    "-fsanitize-ignorelist",
)


class StageFailedError(Exception):
    def __init__(self, stderr: bytes) -> None:
        self.stderr = stderr


def compile_checked(job: Job, request: Request, toolchain: Toolchain, scratch: str) -> int:
    bitcode = os.path.join(scratch, "unit.bc")
    if request.ignore_lists:
        _apply_ignore_lists(job, request, scratch)
    level = next((word[2:] for word in reversed(job) if re.fullmatch(r"-O\w*", word)), "0")
    level = {"": "1", "g": "1", "fast": "3", "4": "3"}.get(level, level)
    options = options_for(request, level, job=job)
    # See instrument/address/strict/exemption.py.
    if request.strict and "pointer-overflow" not in job.sanitizers:
        job[2:2] = "-fsanitize=pointer-overflow", "-fsanitize-trap=pointer-overflow"
    if any(word.startswith("-asan-detect-invalid-pointer") for word in job):
        job[:] = (word for word in job if word != "-discard-value-names")  # see address/pairs.py
    if toolchain.machine == X86_64 and "+tagged-globals" in job:  # only the heap has tags there
        position = job.index("+tagged-globals")
        del job[position - 1 : position + 1]
    gc.disable()  # the passes make many objects, and no cycles worth collecting
    with subprocess.Popen(_staged(job, "-emit-llvm-bc", "-disable-llvm-passes", to=bitcode)) as cc1:
        # Loading these takes as long as the front end does on a small file.
        try:
            llvm.load(str(toolchain.library), *request.mode.optimiser_options)
            if request.mode.passes:
                passes_for(request.mode)
            cc1.wait()
        finally:
            cc1.kill()
    if cc1.returncode:
        return cc1.returncode

    def optimise(module: llvm.Module) -> llvm.Module:
        # LLVM's named pipelines decide by the level alone whether to vectorise.
        vectorises = {flag in job for flag in ("-vectorize-loops", "-vectorize-slp")}
        is_usual = vectorises == {level in "23s"} and not request.mode.is_clangs
        if not is_usual or any(map(_NEEDS_CLANGS_OPTIMISER.fullmatch, job)):
            module.write(bitcode)
            stage = _staged(job, "-emit-llvm-bc", source=bitcode, to=bitcode)
            stage = [word for word in stage if not _PREPARES_FOR_LTO.fullmatch(word)]
            for option in request.mode.optimiser_options:
                stage[2:2] = "-mllvm", option
            if request.mode.is_clangs:
                stage[2:2] = (word for word in job if word.startswith(_ADD_CHECKS))
            _run_stage(stage)
            return llvm.Module(bitcode)
        unroll = "-funroll-loops" in job or (level not in "01" and "-fno-unroll-loops" not in job)
        module.run_passes(f"default<O{level}>", unroll=unroll)
        if "-w" not in job:
            sys.stderr.writelines(f"warning: {warning}\n" for warning in module.warnings)
        return module

    # IR that -save-temps made has the front end's marks, and no_sanitize must still hold.
    is_unmarked = job[-2] == "ir" and not any(word.startswith("-save-temps") for word in job)
    try:
        module = instrument(
            request.mode,
            llvm.Module(bitcode),
            optimise,
            options,
            checks_unmarked=is_unmarked,
            system_folders=system_headers.all_folders_of(job),
        )
        if listing := system_headers.listing_for(job):
            module.append_assembly(listing)
        if any(map(_PREPARES_FOR_LTO.fullmatch, job)):
            if request.mode.has_pass:
                keep_library_calls(module)
            module.run_passes("canonicalize-aliases,name-anon-globals")  # for its summary
        if debugging("verify"):
            module.verify()
        module.write(bitcode)
        action = job.output_kind or ""
        if action == "-emit-obj" and "-ffat-lto-objects" in job:
            if "-fwhole-program-vtables" in job:  # only the link can make code of its type tests
                action = "-emit-llvm-bc"
            else:
                _embed_for_lto(job, module, bitcode)
        _run_stage(_staged(job, action, "-disable-llvm-passes", source=bitcode))
    except StageFailedError as failure:
        return _explain_failure(job, failure, scratch)
    return 0


def _embed_for_lto(job: Job, module: llvm.Module, bitcode: str) -> None:
    """Rewrite the module's file so that its object also holds the checked bitcode."""
    embedded = f"{bitcode}.lto"
    _run_stage(_staged(job, "-emit-llvm-bc", "-disable-llvm-passes", source=bitcode, to=embedded))
    path = "".join(f"\\{byte:03o}" for byte in os.fsencode(embedded))
    module.append_assembly(f'.pushsection .llvm.lto,"e",%llvm_lto\n.incbin "{path}"\n.popsection')
    module.write(bitcode)


def _apply_ignore_lists(job: Job, request: Request, scratch: str) -> None:
    from redzone.driver import ignore  # noqa: PLC0415 - most compiles have none

    flags = []
    for number, listed in enumerate(ignore.read_lists(request.ignore_lists)):
        # With "=" in its name, clang leaves our copy out of the dependency file.
        path = Path(scratch, f"ignore={number}")
        path.write_bytes(os.fsencode(ignore.for_clang(listed, job[-1])))
        flags.append(f"-fsanitize-ignorelist={path}")
    if "-dependency-file" in job:
        flags += (f"-fdepfile-entry={listed}" for listed in request.ignore_lists)
    job[2:2] = flags


def _staged(job: Job, *action: str, source: str | None = None, to: str | None = None) -> list[str]:
    """The job with another action, and perhaps with bitcode as its source or another output."""
    words = list(job)
    if to:
        words[words.index("-o") + 1] = to
    if source:
        words[-2:] = "ir", source
        words = [word for word in words if word != "-v" and not word.startswith(_ADD_CHECKS)]
        words[2:2] = "-mllvm", "-disable-auto-upgrade-debug-info"  # which would verify it all again
        words.insert(-3, "-Wno-unknown-warning-option")  # the front end has said so
    position = words.index(job.output_kind or "")
    return [*words[:position], *action, *words[position + 1 :]]


def _run_stage(command: list[str]) -> None:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    if done.returncode:
        raise StageFailedError(done.stderr)
    sys.stderr.buffer.write(done.stderr)


def _explain_failure(job: Job, failure: StageFailedError, scratch: str) -> int:
    """Bitcode has lost the source, so let clang find the error again and show where it is."""
    again = [*_staged(job, job.output_kind or "", "-w", to=os.path.join(scratch, "retry"))]
    if job[-1] != "-" and (status := subprocess.run(again, check=False).returncode):
        return status
    if not failure.stderr:
        raise RedzoneError("clang was stopped. The machine may be out of memory.")
    sys.stderr.buffer.write(failure.stderr)
    return 1
