"""The table of report formats. Each has a file here, with a `render` function for findings or a
`render_results` function for a test run.
"""

import os
import tempfile
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TextIO

from redzone.errors import RedzoneError
from redzone.report.finding import Finding
from redzone.report.style import PLAIN, Style

if TYPE_CHECKING:  # a checked program waits while this file loads
    from redzone.report.results import Results


class Format(NamedTuple):
    module: str
    has_colour: bool = False
    is_json: bool = False
    is_one_document: bool = False  # so that more findings cannot simply follow
    counts_races: bool = False  # in a last line, by its `render_race_count`
    results_module: str = ""  # if it shows more of a test run than its findings


FORMATS = {
    "text": Format("text", has_colour=True, counts_races=True, results_module="summary"),
    "json": Format("json_lines", is_json=True, results_module="json_results"),
    "sarif": Format("sarif", is_json=True, is_one_document=True),
    "html": Format("page", is_one_document=True, results_module="page"),
    "junit": Format("", is_one_document=True, results_module="junit"),
    "asan": Format("asan", counts_races=True),
}


def setting(name: str) -> str:
    return os.environ.get(name, "").strip().strip("'\"").lower()


def chosen(asked_for: str = "", *, default: str = "text") -> str:
    name = asked_for.strip().lower() or setting("REDZONE_FORMAT") or default
    if name not in FORMATS:
        raise RedzoneError(f"there is no format {name!r}. Choose from: {', '.join(FORMATS)}.")
    return name


def render(
    findings: list[Finding],
    name: str,
    results: "Results | None" = None,
    *,
    is_terminal: bool = False,
    is_captured: bool = False,
    style: Style = PLAIN,
) -> bytes:
    automatic = is_terminal and not setting("NO_COLOR") and setting("TERM") != "dumb"
    colour = {"always": True, "never": False}.get(
        setting("REDZONE_COLOR") or style.color, automatic
    )
    options = {"colour": colour} if FORMATS[name].has_colour else {}
    if is_captured and FORMATS[name].has_colour:
        options["is_captured"] = True
    if results and (module := FORMATS[name].results_module):
        text = import_module(f"{__name__}.{module}").render_results(results, findings, **options)
    elif module := FORMATS[name].module:
        text = import_module(f"{__name__}.{module}").render(findings, **options)
    else:
        raise RedzoneError(
            f"the format {name} needs the results that `redzone test --json` writes."
        )
    if is_captured and FORMATS[name].is_json:
        text = import_module(f"{__name__}.json_lines").with_literals_escaped(text, findings)
    if style != PLAIN and not (FORMATS[name].is_json or FORMATS[name].is_one_document):
        text = style.apply(text, findings)
    return str(text).encode(errors="replace")


def race_count(races: int, others: int, name: str) -> str:
    """The line that closes a program's reports, if there is one."""
    if not races + others or not FORMATS[name].counts_races:
        return ""
    return str(import_module(f"{__name__}.{FORMATS[name].module}").render_race_count(races, others))


def write(
    findings: list[Finding], name: str, stream: TextIO, results: "Results | None" = None
) -> None:
    stream.flush()
    stream.buffer.write(render(findings, name, results, is_terminal=stream.isatty()))
    stream.flush()


def write_for_program(
    findings: list[Finding], name: str, stream: TextIO, style: Style = PLAIN
) -> None:
    """To a checked program's stderr. Unless a person reads that, a death test may."""
    is_terminal = stream.isatty()
    stream.flush()
    stream.buffer.write(
        render(findings, name, is_terminal=is_terminal, is_captured=not is_terminal, style=style)
    )
    stream.flush()


def save(findings: list[Finding], name: str, path: Path, results: "Results | None" = None) -> None:
    """The file may be a log or a baseline, so it is replaced whole or not at all."""
    contents = render(findings, name, results)
    if path.exists() and not path.is_file():
        path.write_bytes(contents)
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise RedzoneError(f"there is no folder {path.parent} to write {path.name} in.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".redzone-") as scratch:
        whole = Path(scratch, path.name)
        whole.write_bytes(contents)
        whole.replace(path)
