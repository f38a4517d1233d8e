"""`pytest --redzone`: each finding fails the test that caused it.

Every run of pytest loads this file, so it does next to nothing until it is asked. Its wrappers of
hooks have the older form, which Debian 12's pytest needs.

    supervisor.py    starts pytest again with the runtime, and once more after each crash
    session.py       in that process, turns findings into failures
    journal.py       what one such process leaves for the next
    findings.py      reads and shows findings, with their Python frames
"""

import os
from collections.abc import Iterator

import pytest

FOLDER = "REDZONE_PYTEST_FOLDER"  # the supervisor's


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("redzone")
    group.addoption("--redzone", action="store_true", help="check extensions built by redzone-cc")
    group.addoption("--redzone-mode", metavar="MODE", help="their mode, if it is not address")


@pytest.hookimpl(hookwrapper=True, tryfirst=True)  # so that pytest has yet to capture the output
def pytest_load_initial_conftests(early_config: pytest.Config) -> Iterator[None]:
    given = early_config.known_args_namespace
    mode = given.redzone_mode or os.environ.get("REDZONE_PRELOADED", "")
    if FOLDER in os.environ:
        from redzone.pytest_plugin import session  # noqa: PLC0415

        session.join(early_config)
    elif given.redzone or mode:
        from redzone.pytest_plugin import supervisor  # noqa: PLC0415

        supervisor.run(mode)
    else:
        _keep_stderr(early_config)
    yield


def _keep_stderr(config: pytest.Config) -> None:
    """A checked extension ends a plain interpreter, and must get to say why."""
    try:
        kept = os.dup(2)
    except OSError:  # there is none
        return
    os.environ["REDZONE_STDERR"] = f"{kept} {os.fstat(kept).st_ino}"
    config.add_cleanup(lambda: os.close(kept))
