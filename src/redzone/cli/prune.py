"""`redzone prune`: removes redundant checks of clang's from one IR file."""

import gc
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from redzone import modes
from redzone import prune as passes
from redzone.cli import ir_files
from redzone.cli.failure import exit_with
from redzone.errors import RedzoneError, printable
from redzone.prune.account import COUNTS, Account


def prune(
    source: Annotated[
        Path, typer.Argument(metavar="IN", help="IR that clang has instrumented: .ll or .bc.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Bitcode if it ends in .bc, else text.")
    ],
    policy: Annotated[str, typer.Option(help=", ".join(modes.POLICIES.values()))] = "sound",
    post_passes: Annotated[
        str | None, typer.Option(help="LLVM's passes, in place of the usual clean-up.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the counts as JSON.")] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Say why each check went or stayed.")
    ] = False,
    graph: Annotated[Path | None, typer.Option(help="Write the check graphs here, as DOT.")] = None,
) -> None:
    """Remove redundant checks of clang's ASan, UBSan and MSan from one IR file."""

    def command() -> int:
        account = Account(modes.policy_named(policy), only_counts=not (explain or graph))
        _prune(source, output, account, post_passes, graph)
        stream = sys.stderr if str(output) == "-" else sys.stdout
        if as_json:
            checks = {"checks": account.explanations()} if explain else {}
            print(json.dumps(account.counts() | checks), file=stream)
        else:
            lines = [*(_explanations(account) if explain else ()), *_table(account)]
            stream.writelines(printable(line) + "\n" for line in lines)
        return 0

    exit_with(command)


def _prune(
    source: Path, output: Path, account: Account, post_passes: str | None, graph: Path | None
) -> None:
    gc.disable()  # the passes make many objects, and no cycles worth collecting
    module = ir_files.read(source, modes.CLANG_ASAN)
    if not passes.is_instrumented(module):
        raise RedzoneError(
            f"{source} has no checks to prune. Make it with clang's -emit-llvm, and "
            "-fsanitize=address, undefined or memory."
        )
    policy = account.policy
    passes.prune(module, policy, account)
    pipeline = passes.CLEAN_UPS[policy] if post_passes is None else "".join(post_passes.split())
    if pipeline:
        module.run_passes(pipeline)
    if graph:
        graph.write_text(account.as_dot(), encoding="utf-8")
    ir_files.write(module, output)


def _explanations(account: Account) -> Iterator[str]:
    for each in account.explanations():
        where = " in ".join(filter(None, (each["place"], each["function"])))
        what = f"{each['class']} of {each['variable']} ({each['check']})"
        yield f"{where}: {each['action']} {what}: {each['reason']}"


def _table(account: Account) -> Iterator[str]:
    counts = account.counts()
    rows = [
        (f"{name} {use}", figures)
        for name, sanitizer in counts["sanitizers"].items()
        for use, figures in [("", sanitizer), *sanitizer["classes"].items()]
    ]
    yield f"policy {modes.POLICIES[account.policy]}"
    yield " " * 14 + "".join(f"{column:>11}" for column in COUNTS)
    for label, figures in [*rows, ("total", counts)]:
        yield f"{label:14}" + "".join(f"{figures[column]:11}" for column in COUNTS)
