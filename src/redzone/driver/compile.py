"""Runs one of clang's compile jobs in stages, with our passes between them.

front end -> bitcode -> our passes around the optimiser -> bitcode -> code generator
"""

import gc
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from redzone import libc, llvm, system_headers
from redzone.driver.arguments import Request
from redzone.driver.jobs import Job
from redzone.driver.pass_options import debugging, options_for
from redzone.errors import RedzoneError
from redzone.instrument import instrument, passes_for
from redzone.instrument.lto import keep_library_calls
from redzone.instrument.options import AddressOptions, PassOptions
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
_BITCODE_MAGIC = b"BC\xc0\xde"
_ADDRESSED = re.compile(r"(?:&|_addressof)(?:[\s(]|__extension__)*+([\w$]++)(?![\s)]*\.)")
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
    if isinstance(options, AddressOptions) and options.strict and job[-2] == "c" and job[-1] != "-":
        options = options._replace(whole_globals=_names_after_ampersands(job))
    # See instrument/address/strict/exemption.py.
    if request.strict and "pointer-overflow" not in job.sanitizers:
        job[2:2] = "-fsanitize=pointer-overflow", "-fsanitize-trap=pointer-overflow"
    if any(word.startswith("-asan-detect-invalid-pointer") for word in job):
        job[:] = (word for word in job if word != "-discard-value-names")  # see address/pairs.py
    if toolchain.machine == X86_64 and "+tagged-globals" in job:  # only the heap has tags there
        position = job.index("+tagged-globals")
        del job[position - 1 : position + 1]
    gc.disable()  # the passes make many objects, and no cycles worth collecting
    action = job.output_kind or ""
    is_fat = action == "-emit-obj" and "-ffat-lto-objects" in job
    if is_fat and "-fwhole-program-vtables" in job:  # only the link can make code of its type tests
        action, is_fat = "-emit-llvm-bc", False
    # Starting clang, or loading LLVM here, takes as long as all the work on a small file.
    with (
        _started(_staged(job, "-emit-llvm-bc", "-disable-llvm-passes", to=bitcode)) as front_end,
        _started(
            _staged(job, action, "-disable-llvm-passes", source="-"), subprocess.PIPE
        ) as code_generator,
    ):
        # Were we killed, it would otherwise take no input for an empty module, and compile that.
        _send(code_generator, _BITCODE_MAGIC)
        llvm.load(str(toolchain.library), *request.mode.optimiser_options)
        if request.mode.passes:
            passes_for(request.mode)
            libc.load()
        if front_end.wait():
            return front_end.returncode
        try:
            module = _checked_module(job, request, options, level, bitcode)
            if is_fat:
                _embed_for_lto(job, module, bitcode)
            _finish(code_generator, module.bitcode().removeprefix(_BITCODE_MAGIC))
        except StageFailedError as failure:
            return _explain_failure(job, failure, scratch)
    return 0


def _checked_module(
    job: Job, request: Request, options: PassOptions, level: str, bitcode: str
) -> llvm.Module:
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
    return module


def _names_after_ampersands(job: Job) -> frozenset[str] | None:
    """In C, that is the only way to a whole struct's address."""
    command = _staged(job, "-E", "-P", "-w", to="-")
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return None if done.returncode else frozenset(_ADDRESSED.findall(os.fsdecode(done.stdout)))


def _embed_for_lto(job: Job, module: llvm.Module, bitcode: str) -> None:
    """Have the module's object also hold the checked bitcode."""
    module.write(bitcode)
    embedded = f"{bitcode}.lto"
    _run_stage(_staged(job, "-emit-llvm-bc", "-disable-llvm-passes", source=bitcode, to=embedded))
    path = "".join(f"\\{byte:03o}" for byte in os.fsencode(embedded))
    module.append_assembly(f'.pushsection .llvm.lto,"e",%llvm_lto\n.incbin "{path}"\n.popsection')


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


@contextmanager
def _started(command: list[str], pipe: int | None = None) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stdin=pipe, stderr=pipe) as process:
        try:
            yield process
        finally:
            process.terminate()  # clang then removes what it has begun to write


def _send(stage: subprocess.Popen[bytes], start: bytes) -> None:
    assert stage.stdin
    with suppress(BrokenPipeError):  # `_finish` learns why
        os.write(stage.stdin.fileno(), start)


def _finish(stage: subprocess.Popen[bytes], source: bytes = b"") -> None:
    _, stderr = stage.communicate(source)
    if stage.returncode:
        raise StageFailedError(stderr)
    sys.stderr.buffer.write(stderr)


def _run_stage(command: list[str]) -> None:
    with _started(command, subprocess.PIPE) as stage:
        _finish(stage)


def _explain_failure(job: Job, failure: StageFailedError, scratch: str) -> int:
    """Bitcode has lost the source, so let clang find the error again and show where it is."""
    again = [*_staged(job, job.output_kind or "", "-w", to=os.path.join(scratch, "retry"))]
    if job[-1] != "-" and (status := subprocess.run(again, check=False).returncode):
        return status
    if not failure.stderr:
        raise RedzoneError("clang was stopped. The machine may be out of memory.")
    sys.stderr.buffer.write(failure.stderr)
    return 1
