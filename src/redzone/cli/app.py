"""The `redzone` command."""

import contextlib
import shutil
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from redzone import __version__
from redzone.cli.failure import exit_with
from redzone.errors import RedzoneError
from redzone.modes import GUARD
from redzone.toolchain.find import find_toolchain, present_toolchain
from redzone.toolchain.runtime import INCLUDE, preloadable


class _Verbatim(TyperCommand):
    """Leaves its arguments as they were typed, `--` too, because most of them are clang's."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args[:1] in (["--help"], ["-h"]):
            return super().parse_args(ctx, ["--help"])
        ctx.args = args
        return args


class _WithCommand(TyperCommand):
    """Keeps what follows `--` apart, as it is no PATH."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        ctx.meta["command"] = args[split + 1 :] if "--" in args else None
        return super().parse_args(ctx, args[:split])


app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_FLAGS = "[--mode M] [--strict] [FLAGS] SRC..."
_QUESTIONS = ("--version", "--cmake-dir", "--include-dir", "--guard-library", "--gdb-script")
# Each has the name of its file here, and of the function in that.
_COMMANDS: dict[str, tuple[str, dict[str, Any]]] = {
    "run": ("run", {"cls": _Verbatim, "options_metavar": f"{_FLAGS} [-- ARGS]"}),
    "build": ("build", {"cls": _Verbatim, "options_metavar": f"{_FLAGS} [-o OUT]"}),
    "exec": ("execute", {"context_settings": {"allow_interspersed_args": False}}),
    "debug": ("debug", {"context_settings": {"allow_interspersed_args": False}}),
    "test": ("test", {"cls": _WithCommand, "options_metavar": "[OPTIONS] [-- COMMAND...]"}),
    **{name: (name, {}) for name in ("report", "instrument", "prune", "evaluate", "doctor")},
}


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"redzone {__version__}")
        raise typer.Exit


def _print_cmake_folder(wanted: bool) -> None:
    if wanted:
        print(Path(__file__).resolve().parent.parent / "cmake")
        raise typer.Exit


def _print_gdb_script(wanted: bool) -> None:
    if wanted:
        print(import_module("redzone.cli.debug").SCRIPT)
        raise typer.Exit


def _print_include_folder(wanted: bool) -> None:
    if wanted:
        print(INCLUDE)
        raise typer.Exit


def _print_guard_library(wanted: bool) -> None:
    def work() -> int:
        print(preloadable(find_toolchain(GUARD), GUARD))
        return 0

    if wanted:
        exit_with(work)


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
    cmake_dir: Annotated[
        bool,
        typer.Option(
            "--cmake-dir",
            callback=_print_cmake_folder,
            is_eager=True,
            help="Print the folder of the CMake module.",
        ),
    ] = False,
    include_dir: Annotated[
        bool,
        typer.Option(
            "--include-dir",
            callback=_print_include_folder,
            is_eager=True,
            help="Print the folder of redzone_rt.h and of D's module redzone.",
        ),
    ] = False,
    guard_library: Annotated[
        bool,
        typer.Option(
            "--guard-library",
            callback=_print_guard_library,
            is_eager=True,
            help="Print the path of guard mode's library, for LD_PRELOAD.",
        ),
    ] = False,
    gdb_script: Annotated[
        bool,
        typer.Option(
            "--gdb-script",
            callback=_print_gdb_script,
            is_eager=True,
            help="Print the path of the script that `redzone debug` gives gdb.",
        ),
    ] = False,
) -> None:
    """Find memory errors, races and more in C, C++ and D. In a build system, set CC=redzone-cc."""


def _find_symbolizer() -> str | None:
    """A program is waiting, so nothing is installed for it."""
    with contextlib.suppress(RedzoneError):
        if toolchain := present_toolchain():
            return toolchain.tool("llvm-symbolizer")
    return shutil.which("llvm-symbolizer")


def main() -> None:
    if sys.argv[1:] == ["--reporter"]:  # a checked program whose own installation is gone
        import_module("redzone.report.reporter").serve(_find_symbolizer)
    # Loading every command would add a tenth of a second to each.
    is_question = sys.argv[1:] in ([option] for option in _QUESTIONS)
    for name in () if is_question else _COMMANDS.keys() & sys.argv[1:2] or _COMMANDS:
        file, settings = _COMMANDS[name]
        app.command(name, **settings)(getattr(import_module(f"redzone.cli.{file}"), file))
    app(prog_name="redzone")
