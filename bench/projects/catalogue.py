"""The projects, and their sources."""

import hashlib
import shutil
import subprocess
import tempfile
import tomllib
from pathlib import Path
from typing import NamedTuple

from redzone.evaluate.sources import sdist_folder
from redzone.toolchain.cache import cached


class Project(NamedTuple):
    name: str
    sha256: str
    build: str
    test: str
    debian: str = ""
    pypi: str = ""
    prepare: str = ""
    is_cxx: bool = False
    has_threads: bool = False
    is_extension: bool = False
    is_slow: bool = False  # to build, so it runs only in the main modes
    suits_valgrind: bool = False  # its tests start few processes
    mutate: dict[str, str] | None = None

    def sources(self) -> Path:
        if self.pypi:
            return sdist_folder(self.pypi, self.sha256)
        return next(cached(f"source-{self.sha256[:16]}", self._from_debian).glob("tree/*"))

    def _from_debian(self, folder: Path, _: Path) -> None:
        """From this machine's own mirror, without root and without changing apt's settings."""
        query = ["--format=deb-src $(REPO_URI) $(RELEASE) main", "Label: Debian"]
        mirrors = subprocess.check_output(["apt-get", "indextargets", *query], text=True)
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "sources.list").write_text("\n".join(set(mirrors.splitlines())))
            Path(scratch, "lists").mkdir()
            settings = {
                "Etc::SourceList": f"{scratch}/sources.list", "Etc::SourceParts": "/dev/null",
                "State::Lists": f"{scratch}/lists", "Cache": scratch,
            }  # fmt: skip
            apt = ["apt-get", "-qq", *(f"-oDir::{key}={to}" for key, to in settings.items())]
            for step in (["update"], ["source", "--tar-only", "--download-only", self.debian]):
                done = subprocess.run([*apt, *step], cwd=scratch, capture_output=True, check=False)
                if done.returncode:
                    raise SystemExit(f"cannot fetch {self.debian}: {done.stderr.decode()}")
            (archive,) = Path(scratch).glob("*.orig.tar.*z*")
            if hashlib.sha256(archive.read_bytes()).hexdigest() != self.sha256:
                raise SystemExit(f"{archive.name} is not the release that Debian 12 has.")
            shutil.unpack_archive(archive, folder / "tree", filter="data")


def read_projects() -> list[Project]:
    tables = tomllib.loads(Path(__file__).with_name("projects.toml").read_text())
    return [Project(name, **fields) for name, fields in tables.items()]
