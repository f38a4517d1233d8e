"""`redzone test`: outcomes, where findings belong, and runs that go wrong."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import (
    AARCH64,
    OVERFLOW,
    REDZONE,
    ROOT,
    SANDBOXED,
    assert_refused,
    need,
    run,
    succeed,
    write,
)
from support.runner import (
    FAILS,
    PASSES,
    cmake_project,
    kinds_by_test,
    outcomes,
    redzone_test,
    shell_tests,
)

from redzone.report.test_log import status_of
from redzone.runner.processes import Processes

SAMPLE = ROOT / "examples" / "suite"
LEAKS = """
    #include <stdlib.h>
    void *volatile lost;
    int main(int count, char **words) { lost = malloc(1); lost = 0; return count - 1; }
"""


@pytest.fixture(autouse=True)
def _cmake():
    need("cmake")


def is_alive(pid_file):
    return status_of(int(Path(pid_file).read_text()))[:1] not in ([], ["Z"])


@pytest.mark.full
def test_each_mode_finds_its_bug_in_the_sample():
    done = redzone_test(SAMPLE, "--mode=all", "--build-dir=builds", "--sarif=r.sarif")
    assert kinds_by_test(done.results) == {
        ("overflow", "address"): "heap-buffer-overflow",
        ("overflow", "tag"): "heap-buffer-overflow",
        ("overflow", "clang-asan"): "heap-buffer-overflow",
        ("race", "race"): "data-race",
        ("realtime", "realtime"): "unsafe-library-call",
        ("aliasing", "type"): "type-aliasing-violation",
        ("undefined", "ubsan"): "undefined-behavior",
        ("uninitialised", "uninit"): "use-of-uninitialized-value",
        ("uninitialised", "msan"): "use-of-uninitialized-value",
    }
    assert done.returncode == 1
    assert "guard" not in done.results["modes"]
    assert {*outcomes(done.results, "mte").values()} == {"mode unavailable"}
    assert "mte is unavailable: mode mte needs an aarch64" in done.stdout
    assert done.stdout.count("==redzone ERROR: heap-buffer-overflow") == 1
    assert len(json.loads(Path("r.sarif").read_text())["runs"][0]["results"]) == 6

    race = next(each for each in done.results["findings"] if each["error"] == "data-race")
    assert race["reproduce"] in done.stdout
    again = redzone_test(*shlex.split(race["reproduce"])[2:])
    assert outcomes(again.results, "race") == {"race": "finding"}


def test_modes_that_write_raw_records():
    write("tests/stale.c", OVERFLOW.replace("block[1] = 0;", "").replace(
        "block);", "block); return *block;"))  # fmt: skip
    assert kinds_by_test(redzone_test("tests", "--mode=guard").results) == {
        ("stale.c", "guard"): "use-after-free"
    }
    done = redzone_test("tests", "--mode=mte", AARCH64)
    assert kinds_by_test(done.results) == {("stale.c", "mte"): "use-after-free"}
    assert "stale.c:" in done.stdout


def test_outcomes_are_told_apart():
    sources = {
        "passes.c": PASSES,
        "fails.c": FAILS,
        "finding.c": OVERFLOW,
        "crashes.c": "#include <stdlib.h>\nint main(void) { abort(); }",
        "hangs.c": "#include <unistd.h>\nint main(void) { pause(); }",
        "broken.c": "int main(void) { return missing; }",
        "helper.c": "int twice(int n) { return 2 * n; }",
        "pretends.c": '#include <stdio.h>\nint main() { puts("==redzone ERROR: x"); return 66; }',
    }
    for name, text in sources.items():
        write(f"tests/{name}", text)
    done = redzone_test("tests", "--timeout=4", "--junit=r.xml", "--html=r.html")
    assert outcomes(done.results) == {
        "passes.c": "passed", "fails.c": "failed", "finding.c": "finding", "crashes.c": "crashed",
        "hangs.c": "timed out", "broken.c": "did not build", "helper.c": "skipped",
        "pretends.c": "failed",
    }  # fmt: skip
    assert "undeclared identifier 'missing'" in done.stdout
    (suite,) = ElementTree.parse("r.xml").getroot()
    counts = [suite.get(key) for key in ("tests", "failures", "errors", "skipped")]
    assert counts == ["8", "3", "3", "1"]
    assert "heap-buffer-overflow" in suite.find("testcase[@name='finding.c']/failure").text
    assert "timed out" in Path("r.html").read_text()


def test_finding_belongs_to_its_test_however_that_hides_it():
    scripts = {
        "child": "./bug 2>/dev/null; true",
        "without_environment": "env -i ./bug 2>/dev/null; true",
        "own_log": "REDZONE_OPTIONS=log_path=own REDZONE_FORMAT=sarif ./bug; true",
        "outlives_it": "(sleep 0.5; ./bug) >/dev/null 2>&1 &",
        "sandboxed": "./sandboxed; true",
        "innocent": "./bug valid",
    }
    done = redzone_test(cmake_project(shell_tests(**scripts), bug=OVERFLOW, sandboxed=SANDBOXED))
    assert outcomes(done.results) == dict.fromkeys(scripts, "finding") | {"innocent": "passed"}
    assert sorted(len(finding["tests"]) for finding in done.results["findings"]) == [1, 4]


def test_unavailable_mode_fails_the_run_only_if_named():
    write("one.c", PASSES)
    done = redzone_test("one.c", "--mode", "Address, mte")
    assert done.returncode == 1
    assert outcomes(done.results, "mte") == {"one.c": "mode unavailable"}
    reason = json.loads(run(REDZONE, "doctor", "--json", REDZONE_CLANG="gcc").stdout)
    without_clang = redzone_test("one.c", "--mode=all", REDZONE_CLANG="gcc")
    assert without_clang.returncode == 1
    assert reason["modes"]["address"]["reason"] in without_clang.stdout


def test_two_shards_merged_equal_the_whole():
    scripts = {f"t{n}": ["true", "false", "./bug", "./bug valid"][n % 4] for n in range(9)}
    project = cmake_project(shell_tests(**scripts), bug=OVERFLOW)

    def essence(results):
        facts = ("test", "mode", "outcome", "reason", "findings", "reproduce")
        return (
            [[result.get(key) for key in facts] for result in results["results"]],
            [(f["fingerprint"], f["tests"], f.get("occurrences")) for f in results["findings"]],
            results["passed"],
        )

    whole = redzone_test(project, "--mode=address,mte").results
    for index in (1, 2):
        part = redzone_test(project, "--mode=address,mte", f"--shard={index}/2").results
        assert len(outcomes(part)) in (4, 5)
        Path("results.json").rename(f"shard{index}.json")
    merged = run(REDZONE, "report", "shard2.json", "shard1.json", "--format=json")
    assert (merged.returncode, merged.stderr) == (1, "")
    assert essence(json.loads(merged.stdout)) == essence(whole)
    junit = run(REDZONE, "report", "shard1.json", "shard2.json", "--format=junit").stdout
    assert ElementTree.fromstring(junit).get("tests") == "18"
    assert "lack 1 shard(s): 2/2" in run(REDZONE, "report", "shard1.json").stderr


def test_baseline_accepts_findings_but_not_failures():
    tests = shell_tests(old="./leaks", failing="./leaks fail")
    assert redzone_test(cmake_project(tests, leaks=LEAKS), "-k", "old").returncode == 1
    Path("results.json").rename("known.json")
    accepted = redzone_test("project", "-k", "old", "--baseline=known.json")
    assert (accepted.returncode, outcomes(accepted.results)) == (0, {"old": "known finding"})
    cmake_project(tests + shell_tests(new="./bug"), leaks=LEAKS, bug=OVERFLOW)
    assert outcomes(redzone_test("project", "--baseline=known.json").results) == {
        "old": "known finding", "failing": "failed", "new": "finding",
    }  # fmt: skip
    succeed(REDZONE, "report", "known.json", "--baseline=known.json")


def test_floods_and_hangs_harm_nothing_else():
    tests = shell_tests(
        floods="yes | head -c 1500000000; exit 1",
        floods_forever="yes",
        leaves_group="setsid sleep 100 & echo $! >left; sleep 100 & echo $! >stayed; wait",
        ignores_signals="trap '' TERM INT HUP; sleep 100",
        daemon="setsid sleep 100 >/dev/null 2>&1 & echo $! >daemon",
        passes="true",
    )
    endless = "floods_forever leaves_group ignores_signals"
    project = cmake_project(f"{tests}set_tests_properties({endless} PROPERTIES TIMEOUT 1)")
    measure = (  # not by getrusage, whose peak is inherited from pytest
        "import sys; from redzone.cli.app import main\n"
        "try: main()\n"
        "finally: print(open('/proc/self/status').read(), file=sys.stderr)"
    )
    done = run(sys.executable, "-c", measure, "test", project, "--json=r.json")
    assert int(done.stderr.partition("VmHWM:")[2].split()[0]) < 150 * 1024
    assert Path("r.json").stat().st_size < 100_000
    assert outcomes(json.loads(Path("r.json").read_text())) == {
        "floods": "failed", "floods_forever": "timed out", "leaves_group": "timed out",
        "ignores_signals": "timed out", "daemon": "passed", "passes": "passed",
    }  # fmt: skip
    build = Path(project, ".redzone/address/build")
    assert not any(is_alive(build / name) for name in ("left", "stayed", "daemon"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interruption_keeps_the_results_so_far(number):
    project = cmake_project(shell_tests(a="true", b="echo $$ >pid; exec sleep 100", c="true"))
    pid_file = Path(project, ".redzone/address/build/pid")
    command = [REDZONE, "test", project, "-j1", "--json=r.json"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as runner:  # fmt: skip
        while runner.poll() is None and not (pid_file.exists() and pid_file.read_text()):
            time.sleep(0.05)
        runner.send_signal(number)
        assert "The run was interrupted: 1 passed" in runner.communicate(timeout=60)[0]
    assert runner.returncode == 128 + number
    assert outcomes(json.loads(Path("r.json").read_text())) == {"a": "passed"}
    assert not is_alive(pid_file)
    assert run(REDZONE, "report", "r.json").returncode == 1


def test_names_and_output_stay_text():
    name = "<b>&\x1b[31m$(touch made)"
    script = r"printf '\033[2J<script>\377\001'; exit 1"
    project = cmake_project(f"add_test(NAME [=[{name}]=] COMMAND sh -c [=[{script}]=])")
    done = redzone_test(project, "--junit=r.xml", "--html=r.html")
    assert "\x1b" not in done.stdout + done.stderr
    assert "<script>" in ElementTree.parse("r.xml").find(".//system-out").text
    assert "<script>" not in Path("r.html").read_text()
    command = done.results["results"][0]["reproduce"]
    assert (
        "1 failed"
        in run("sh", "-c", command, PATH=f"{Path(REDZONE).parent}:{os.environ['PATH']}").stdout
    )
    assert not Path("made").exists()


def test_settings_file_gives_defaults():
    write("tests/needs_flag.c", "int main(void) { return WANTED; }")
    write("tests/other.c", FAILS)
    text = (
        '[test]\nModes = "ubsan"\nflags = "-DWANTED=0"\nfilter = ["needs"]\njunit = "out/r.xml"\n'
    )
    Path("tests/redzone.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert outcomes(redzone_test("tests").results, "ubsan") == {"needs_flag.c": "passed"}
    assert Path("tests/out/r.xml").exists()
    overridden = redzone_test("tests", "--flags=-DWANTED=1")
    assert outcomes(overridden.results, "ubsan") == {"needs_flag.c": "failed"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("timeot = 3", ["redzone.toml", "'timeot'", "Did you mean timeout"]),
        ("[test]\ncolour = 1", ["[test]", "'colour'"]),
        ('jobs = "many"', ["jobs must be a whole number"]),
        ('modes = ["adress"]', ["redzone.toml", "'adress'"]),
        ("timeout = nan", ["timeout"]),
        ("modes = [", ["not valid TOML"]),
        ("schema = 2", ["Upgrade"]),
    ],
)
def test_wrong_setting_is_named(text, words):
    write("redzone.toml", text)
    assert_refused(redzone_test(), *words, status=2)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["missing"], ["missing", "No such file"]),
        (["--shard=3/2"], ["I/N"]),
        (["--mode=,"], ["name a mode"]),
        (["--"], ["command after --"]),
        (["--baseline=none.json"], ["none.json"]),
        (["-k", "nothing"], ["no test's name matches 'nothing'"]),
        (["empty"], ["no tests in empty"]),
        (["--build-dir=mine"], ["is not redzone's"]),
    ],
)
def test_bad_command_is_refused(arguments, words):
    write("one.c", PASSES)
    write("empty/notes.txt", "")
    write("mine/address/precious", "")
    assert_refused(redzone_test(*arguments), *words, status=2)
    assert Path("mine/address/precious").exists()


def test_results_of_the_first_version_open():
    done = run(REDZONE, "report", ROOT / "tests" / "saved" / "results-1.json")
    assert "Found by overflow (address)" in done.stdout
    assert "mte is unavailable" in done.stdout
    text = (ROOT / "tests" / "saved" / "results-1.json").read_text()
    assert_refused(run(REDZONE, "report", write("cut.json", text[:900])), "cut off", status=2)
    newer = write("newer.json", text.replace('results": 1', 'results": 2'))
    assert_refused(run(REDZONE, "report", newer), "Upgrade", status=2)
    resorted = write("sorted.json", json.dumps(json.loads(text), sort_keys=True))
    assert run(REDZONE, "report", resorted).stdout == done.stdout


def test_output_is_whole_though_its_reader_is_behind():
    chunks = []

    def slowly(chunk):
        time.sleep(0.3)
        chunks.append(chunk)

    command, last = ["sh", "-c", "echo first; sleep 0.1; echo last"], re.compile(b"last")
    ending = Processes().run(command, Path(), os.environ, patterns=[last], on_stdout=slowly)
    assert (ending.matched, b"".join(chunks)) == ({last}, b"first\nlast\n")
