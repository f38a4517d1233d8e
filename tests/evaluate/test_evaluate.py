"""`redzone evaluate`."""

import csv
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import REDZONE, ROOT, assert_refused, run, succeed, write

from redzone.evaluate.manifest import BENCHMARK, read_manifest

OUTPUT = Path("redzone-evaluation")
PLAIN = """
    runs = 2
    [[column]]
    mode = "clang-asan"
    cc = "true"
    [[project]]
    build = "echo >> $MANIFEST_DIR/builds"
"""


def rows():
    with open(OUTPUT / "results.csv", newline="") as file:
        return [*csv.DictReader(file)]


def test_example():
    shutil.copytree(ROOT / "examples" / "evaluate", ".", dirs_exist_ok=True)
    with open("example.toml", "a") as manifest:
        manifest.write('[[column]]\nmode = "clang-asan"\nflags = "--policy desan"\n')
        manifest.write('[[column]]\nmode = "address"\n')
    succeed(REDZONE, "evaluate", "example.toml", "--runs=1")
    sound, gcc, desan, address = rows()
    assert {row["counted"] for row in rows()} == {"yes"}
    assert [row["same_bugs"] for row in rows()] == ["yes", "yes", "no", "yes"]
    assert "lossy" in desan["column"] and gcc["inserted"] == address["inserted"] == ""
    assert 0 < int(sound["removed"]) < int(desan["removed"]) == int(desan["removed_READ"])
    split = (int(sound[f"inserted_{use}"]) for use in ("READ", "WRITE", "UNKNOWN"))
    assert sum(split) == int(sound["inserted"])
    a, b, c = (float(sound[f"seconds_{side}"]) for side in "ABC")
    assert float(sound["our_overhead"]) == pytest.approx((c - a) / a, abs=0.02)
    assert float(sound["stock_overhead"]) == pytest.approx((b - a) / a, abs=0.02)
    assert "desan (lossy)" in (OUTPUT / "results.svg").read_text()


def test_rows_that_do_not_count_say_why():
    projects = {
        "broken": ("false", "true"),
        "failing": ("true", "exit 3"),
        "changing": ("true", "echo $CC"),
        "endless": ("true", "sleep 60"),
        "empty": ("true", "true"),
    }
    text = 'runs = 1\ntimeout = 2\n[[column]]\nmode = "ubsan"\n' + "".join(
        f"[[project]]\nname = '{name}'\nbuild = '{build}'\nworkload = '{workload}'\n"
        for name, (build, workload) in projects.items()
    )
    assert run(REDZONE, "evaluate", write("m.toml", text)).returncode == 1
    reasons = ["build exited with 1", "run exited with 3", "differs", "timed out", "no check was"]
    for row, reason in zip(rows(), reasons, strict=True):
        assert row["counted"] == "no" and reason in row["reason"]
    assert "No row counts" in (OUTPUT / "results.md").read_text()


def test_it_resumes():
    workload = "cd $MANIFEST_DIR; echo >> runs; [ $(wc -l < runs) != 3 ] || sleep 60"
    write("m.toml", PLAIN + f"    name = 'p'\n    workload = '{workload}'")
    with subprocess.Popen([REDZONE, "evaluate", "m.toml"], stderr=subprocess.DEVNULL) as first:
        while not Path("runs").exists() or Path("runs").stat().st_size < 3:
            assert first.poll() is None
            time.sleep(0.05)
        first.send_signal(signal.SIGTERM)
    succeed(REDZONE, "evaluate", "m.toml")
    assert (Path("builds").stat().st_size, Path("runs").stat().st_size) == (3, 3 * 2 + 1)


def test_names_stay_text():
    write("m.toml", PLAIN + '    name = "=1+1|<b>$x^$\\u001b"\n    workload = "true"')
    Path("m.toml").write_bytes(
        b"\xef\xbb\xbf" + Path("m.toml").read_bytes().replace(b"\n", b"\r\n")
    )
    assert "\x1b" not in succeed(REDZONE, "evaluate", "m.toml").stderr
    assert rows()[0]["project"] == "'=1+1|<b>$x^$\\x1b"
    assert r"=1+1\|\<b\>\$x^\$" in (OUTPUT / "results.md").read_text()
    assert "&lt;b&gt;$x^$" in (OUTPUT / "results.svg").read_text()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", ["project is missing"]),
        ("runs = ", ["not valid TOML", "line 1"]),
        ("runs = '3'", ["runs must be a whole number"]),
        ("schema = 2", ["Upgrade"]),
        ("[[project]]\nworklod = 'x'", ["project 1", "Did you mean workload?"]),
        ("[[column]]\nmode = 'asan'", ["column 1", "clang-asan"]),
        ("[[project]]\nname = 'p'\nbuild = 'x'\nworkload = 'x'\nsource = 'gone'", ["no folder"]),
    ],
)
def test_bad_manifest(text, words):
    assert_refused(run(REDZONE, "evaluate", write("m.toml", text + "\n")), *words, status=2)
    assert not OUTPUT.exists()


@pytest.mark.parametrize("path", [BENCHMARK, *ROOT.glob("examples/evaluate/spec*.toml")], ids=str)
def test_shipped_manifest_is_valid(path):
    assert len(read_manifest(path).projects) >= 8


def test_benchmark_runs():
    succeed(
        REDZONE, "evaluate", "--project=arithmetic", "--column=address", "--level=-O2", "--runs=1"
    )
    assert [row["counted"] for row in rows()] == ["yes"]
