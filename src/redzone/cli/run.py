"""`redzone run`: builds a checked program, and runs it."""

import tempfile
from pathlib import Path

import typer

from redzone.cli.build import build_program
from redzone.cli.failure import exit_with
from redzone.errors import OWN_FAILURE, RedzoneError
from redzone.runner.supervise import run_program


def run(context: typer.Context) -> None:
    """Build a checked program and run it. FLAGS are clang's, and default to -g -O0."""
    exit_with(lambda: _build_and_run(context.args), on_failure=OWN_FAILURE)


def _build_and_run(words: list[str]) -> int:
    split = words.index("--") if "--" in words else len(words)
    flags, arguments = words[:split], words[split + 1 :]
    if unfit := {"-c", "-S", "-E", "-o", "-shared", "-fsyntax-only"}.intersection(flags):
        raise RedzoneError(
            f"`run` keeps no output, so {min(unfit)} has no use. Try `redzone build`."
        )
    sources = [Path(word) for word in flags if not word.startswith("-") and Path(word).suffix]
    with tempfile.TemporaryDirectory(prefix="redzone-") as scratch:
        program = Path(scratch, sources[0].stem if sources else "a.out")
        if build_program([*flags, "-o", str(program)] if flags else []):
            return OWN_FAILURE
        if not program.exists():
            raise RedzoneError("these flags make no program to run. Try `redzone build`.")
        return run_program([str(program), *arguments], {})
