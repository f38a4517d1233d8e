"""Runs the same command again with the runtime preloaded, which only a new process can have."""

import os
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

from redzone import modes
from redzone.errors import OWN_FAILURE, RedzoneError
from redzone.pytest_plugin import FOLDER
from redzone.pytest_plugin.findings import Log
from redzone.pytest_plugin.journal import Journal
from redzone.runner.supervise import run_program
from redzone.toolchain.preloading import preloading_variables

_USAGE_ERROR, _TESTS_FAILED = 4, 1


def run(mode: str) -> NoReturn:
    try:
        with tempfile.TemporaryDirectory(prefix="redzone-") as folder:
            status = _run_to_the_end(modes.mode_named(mode or modes.DEFAULT.name), Path(folder))
    except RedzoneError as error:
        print(f"redzone: error: {error}", file=sys.stderr)
        status = _USAGE_ERROR
    sys.stderr.flush()
    os._exit(status)  # all that follows in this process has been done in the other


def _run_to_the_end(mode: modes.Mode, folder: Path) -> int:
    is_preloaded = os.environ.get("REDZONE_PRELOADED") == mode.name
    variables = {} if is_preloaded else preloading_variables(mode, sys.executable, str(folder))
    # The plugin fails the test, so a finding need not end the process.
    options = f"halt_on_error=0:{os.environ.get('REDZONE_OPTIONS', '')}"
    variables |= {FOLDER: str(folder), "REDZONE_OPTIONS": options}
    journal, crashed = Journal(folder), set[str]()
    while True:
        status = run_program([sys.executable, *sys.orig_argv[1:]], variables)
        test = journal.unfinished()
        if status == OWN_FAILURE or not test or test in crashed or not Log(folder, "main").is_new:
            break
        crashed.add(test)
        print(f"\nredzone: {test} has crashed. Starting again for the other tests.", flush=True)
    if text := "".join(log.take() for log in Log.all_in(folder)):
        print(f"redzone: found outside any test:\n\n{text}", file=sys.stderr)
        return status or _TESTS_FAILED
    return status
