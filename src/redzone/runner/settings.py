"""What to test and how, from redzone.toml and then the command line."""

import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from redzone import modes
from redzone.errors import RedzoneError
from redzone.modes import Mode
from redzone.report.formats.json_results import MOST_SHARDS
from redzone.tables import Table, read_table

FILE_NAME = "redzone.toml"
SCHEMA = 1
REPORTS = ("junit", "sarif", "html", "json")
_LONGEST_TIMEOUT = 10**7
# guard is for soaking, and address+ubsan is two of the others.
_NOT_IN_ALL = (modes.GUARD, modes.LEAK, modes.ADDRESS_AND_UNINIT, *modes.WITH_UNDEFINED)


@dataclass
class Settings:
    path: Path
    mode: list[str] = field(default_factory=lambda: [modes.DEFAULT.name])
    command: list[str] = field(default_factory=list)
    filter: list[str] = field(default_factory=list)
    shard: str = "1/1"
    jobs: int = len(os.sched_getaffinity(0))
    timeout: float = 0  # in place of each test's own
    flags: str = ""
    d_flags: str = ""
    target: str = ""
    configure: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    setup: str = ""  # one of Meson's for tests, in place of the project's default
    build_dir: Path | None = None
    baseline: list[Path] = field(default_factory=list)
    reports: dict[str, Path] = field(default_factory=dict)
    repeated: list[str] = field(default_factory=list)  # the options that reproducing a test needs

    @property
    def folder(self) -> Path:
        return (self.path if self.path.is_dir() else self.path.parent).resolve()

    @property
    def build_root(self) -> Path:
        return (self.build_dir or self.folder / ".redzone").resolve()

    def modes(self) -> dict[Mode, bool]:
        """Each with whether it was named."""
        chosen: dict[Mode, bool] = {}
        for name in filter(None, re.split(r"[,\s]+", ",".join(self.mode).lower())):
            if name == "all":
                chosen |= {
                    m: chosen.get(m, False) for m in modes.MODES.values() if m not in _NOT_IN_ALL
                }
            else:
                chosen[modes.mode_named(name)] = True
        if not chosen:
            raise RedzoneError(f"name a mode: all, or some of {', '.join(modes.MODES)}.")
        return chosen

    def shard_numbers(self) -> tuple[int, int]:
        numbers = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", self.shard)
        if not numbers or not 1 <= int(numbers[1]) <= int(numbers[2]) <= MOST_SHARDS:
            raise RedzoneError(
                f"write --shard as I/N, from 1/N to N/N and with N up to {MOST_SHARDS}, "
                f"not {self.shard!r}."
            )
        return int(numbers[1]), int(numbers[2])

    def compiler_flags(self, mode: Mode, *, for_d: bool = False) -> list[str]:
        target = [f"--target={self.target}"] * bool(self.target)
        return [
            f"--mode={mode.name}",
            "-g",
            *target,
            *_words(self.d_flags if for_d else self.flags),
        ]

    def reproducing(self, mode: Mode, test: str = "") -> str:
        chosen = ["--filter", f"^{test}$"] * bool(test and not self.command)
        path = os.path.join(".", self.path) if str(self.path).startswith("-") else str(self.path)
        return shlex.join(["redzone", "test", path, "--mode", mode.name, *chosen, *self.repeated])

    def check(self) -> None:
        """Before any work is done."""
        self.modes()
        self.shard_numbers()
        _words(f"{self.flags} {self.d_flags}")
        if self.jobs < 1 or not 0 <= self.timeout <= _LONGEST_TIMEOUT:
            raise RedzoneError(
                f"jobs must be at least 1, and timeout from 0 to {_LONGEST_TIMEOUT}."
            )
        for path in self.reports.values():
            if path.is_dir():
                raise RedzoneError(f"{path} is a folder. Name a file to write the report to.")
            path.parent.mkdir(parents=True, exist_ok=True)


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise RedzoneError(f"cannot read {text.strip()!r} as words: {error}.") from None


def read_settings(path: Path) -> Settings:
    """From the file in the tested folder or else in the working one. Its paths start from there."""
    path.stat()
    settings = Settings(path)
    file = next(filter(Path.exists, (settings.folder / FILE_NAME, Path(FILE_NAME))), None)
    if file:
        top = read_table(file, "settings file", SCHEMA)
        tables = top, Table(f"{file}: [test]", top.take("test", {}))
        for table in tables:
            _take_settings(settings, table, file.parent)
    return settings


def _take_settings(settings: Settings, table: Table, folder: Path) -> None:
    def words(key: str, default: list[str]) -> list[str]:
        """As one text, or as a list."""
        is_text = table.has_text(key)
        listed = table.texts(key, *default)
        return _words(listed[0]) if is_text else listed

    settings.mode = table.texts("modes", *table.texts("mode", *settings.mode))
    for name in settings.mode:
        for part in re.split(r"[,\s]+", name.strip(", ")):
            if part.lower() != "all":
                table.mode(part)
    settings.command = words("command", settings.command)
    settings.filter = table.texts("filter", *settings.filter)
    settings.jobs = table.take("jobs", settings.jobs)
    settings.timeout = table.take("timeout", float(settings.timeout))
    settings.flags = shlex.join(words("flags", _words(settings.flags)))
    settings.d_flags = shlex.join(words("d_flags", _words(settings.d_flags)))
    settings.target = table.take("target", settings.target)
    settings.configure = words("configure", settings.configure)
    settings.targets = words("targets", settings.targets)
    settings.setup = table.take("setup", settings.setup)
    settings.baseline += [folder / name for name in table.texts("baseline")]
    if name := table.take("build_dir", ""):
        settings.build_dir = folder / Path(os.path.expanduser(name))
    settings.reports |= {key: folder / name for key in REPORTS if (name := table.take(key, ""))}
    table.finish()
