"""Carries out one compiler command line."""

import os
import re
import subprocess
import sys
import tempfile
from functools import partial
from importlib import import_module
from pathlib import Path

from redzone.driver.arguments import Request, enabled_in, sanitizers_in
from redzone.driver.jobs import Job, ask_clang
from redzone.errors import RedzoneError, unsupported_target
from redzone.toolchain.find import Toolchain, find_toolchain

INCLUDE = Path(__file__).resolve().parent.parent / "runtime" / "include"
CXX_SUFFIXES = {".cc", ".cpp", ".cxx", ".c++", ".cp", ".C", ".CC", ".CPP", ".CXX", ".ii"}
_CANNOT_START = 127  # the dynamic loader's status

# clang refuses most of the others beside ASan. What remains is UBSan's.
_IMPOSSIBLE = re.compile(r"cfi-.*|numerical|dataflow|realtime|type")

_STRICT_FLAGS = (
    "-ftrivial-auto-var-init=pattern",
    "-D_GLIBCXX_SANITIZE_VECTOR=1",
    "-D_GLIBCXX_SANITIZE_STD_ALLOCATOR=1",
    "-fno-discard-value-names",  # reports name the member that overflowed
)


def run_compiler(request: Request, *, cxx: bool) -> int:
    """Returns the status that clang would."""
    toolchain = find_toolchain(request.mode, request.machine)
    command = [
        *toolchain.command(cxx=cxx),
        *_our_flags(request, toolchain),
        *(word for word in request.clang_arguments if word not in request.mode.dropped_flags),
    ]
    with tempfile.TemporaryDirectory(prefix="redzone-") as scratch:
        plan = ask_clang(command, scratch, partial(_load_ahead, request))
        if plan.status == _CANNOT_START:
            raise RedzoneError(
                f"clang does not start: {plan.transcript.strip()}. "
                "If `ulimit -v` is set, lift it. Otherwise install clang again."
            )
        if (linked := _with_mode_of_objects(request, plan.jobs, toolchain)) != request:
            return run_compiler(linked, cxx=cxx)
        has_work = any(job.generates_code or job.is_link for job in plan.jobs)
        if not has_work or "-###" in command:
            status = subprocess.run(command, check=False).returncode
            if not status:
                _sign(command, plan.jobs, request, toolchain)
            return status
        sys.stderr.buffer.write(
            os.fsencode(plan.transcript if "-v" in command else plan.diagnostics)
        )
        sys.stderr.flush()
        if plan.status:
            return plan.status
        for job in plan.jobs:
            _require_supported(job, request, toolchain)
        return _run_jobs(plan.jobs, request, toolchain, scratch)


def _load_ahead(request: Request) -> None:
    """What a compile will need, while clang is busy."""
    if request.mode.passes and not {"-c", "-S"}.isdisjoint(request.clang_arguments):
        import_module("redzone.driver.compile")
        import_module(request.mode.passes)


def _with_mode_of_objects(request: Request, jobs: list[Job], toolchain: Toolchain) -> Request:
    if not any(job.is_link for job in jobs):
        return request
    from redzone.driver.objects import mode_to_link  # noqa: PLC0415 - no compile needs it

    mode = mode_to_link(request, jobs, toolchain)
    return request if mode == request.mode else request._replace(mode=mode, chosen_by="--mode")


def _sign(command: list[str], jobs: list[Job], request: Request, toolchain: Toolchain) -> None:
    from redzone.driver import digest  # noqa: PLC0415 - no compile needs it

    if "--version" in command:
        print(digest.signature(request, toolchain))
    elif "-###" not in command:
        digest.sign_preprocessed(jobs, request, toolchain)


def _our_flags(request: Request, toolchain: Toolchain) -> list[str]:
    """They go first, so that the user's own have the last word."""
    flags = [
        *request.sanitizer_flags,
        *request.mode.front_end_flags,
        # clang's own list would put a path in the toolchain into every dependency file.
        "-fno-sanitize-ignorelist",
        "-idirafter", str(INCLUDE),
    ]  # fmt: skip
    if request.mode.has_whole_runtime:
        # Allocation stacks are walked by frame pointer.
        flags += "-fno-omit-frame-pointer", "-momit-leaf-frame-pointer"
        # With libFuzzer clang must add that, and link.py takes clang's runtime out again.
        if "fuzzer" not in enabled_in(request.clang_arguments):
            flags.append("-fno-sanitize-link-runtime")
    if request.strict:
        flags += _STRICT_FLAGS
    if sys.stderr.isatty() and os.environ.get("TERM") != "dumb" and not os.environ.get("NO_COLOR"):
        flags.append("-fcolor-diagnostics")  # clang cannot see the terminal through our pipe
    wants_lto = any(word.startswith("-flto") for word in request.clang_arguments)
    if wants_lto and not (toolchain.prefix / "lib" / "LLVMgold.so").exists():
        # The system's tools cannot read this clang's bitcode, and Meson chooses its own archiver.
        flags += ["-fuse-ld=lld", *["-ffat-lto-objects"] * ("-S" not in request.clang_arguments)]
    return ["--start-no-unused-arguments", *flags, "--end-no-unused-arguments"]


def _require_supported(job: Job, request: Request, toolchain: Toolchain) -> None:
    triple = job.value_of("-triple") if job.is_front_end else None
    if triple and not re.fullmatch(rf"{toolchain.machine}-\w+-linux(-gnu)?", triple):
        raise unsupported_target(triple)
    request.require_fitting_flags()
    if request.mode.is_clangs:
        return
    others = job.sanitizers - sanitizers_in(job, "-fsanitize-trap=") - {request.mode.sanitizers}
    if impossible := sorted(
        filter(_IMPOSSIBLE.fullmatch, others) if request.mode.has_whole_runtime else others
    ):
        raise RedzoneError(
            f"mode {request.mode.name} cannot do -fsanitize={impossible[0]}. Leave it out."
        )


def _run_jobs(jobs: list[Job], request: Request, toolchain: Toolchain, scratch: str) -> int:
    """Like clang, go on to the other sources after an error, but not to what needs its output."""
    status = 0
    missing: set[str | None] = set()
    for job in jobs:
        if not missing.isdisjoint(job) or (status and job.is_link):
            missing.add(job.value_of("-o"))
        elif result := _run_job(job, request, toolchain, scratch):
            status = status or (result if result > 0 else 1)
            missing.add(job.value_of("-o"))
    return status


def _run_job(job: Job, request: Request, toolchain: Toolchain, scratch: str) -> int:
    # A build makes thousands of calls, so each loads only the half that it needs.
    if job.generates_code and job.sanitizers and (request.mode.passes or request.mode.heap):
        from redzone.driver.compile import compile_checked  # noqa: PLC0415

        return compile_checked(job, request, toolchain, scratch)
    if job.is_link:
        from redzone.driver.link import link_checked  # noqa: PLC0415
        from redzone.driver.objects import is_plain_rust  # noqa: PLC0415

        if not is_plain_rust(job, toolchain):
            return link_checked(job, request.mode, toolchain, scratch)
    return subprocess.run(job, check=False).returncode
