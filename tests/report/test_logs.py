"""log_path, and `redzone report`."""

import gzip
import json
import shutil
import signal
from pathlib import Path

import pytest
from support import (
    GO_ON,
    OVERFLOW,
    REDZONE,
    SANDBOXED,
    SEVERAL,
    SEVERAL_KINDS,
    TESTS,
    assert_refused,
    build,
    findings_in,
    findings_of,
    kinds_of,
    only_finding,
    run,
    succeed,
    write,
)

from redzone.report.logs import DEEPEST_NESTING, LONGEST_LINE

# test_runner.py opens the results.
SAVED = sorted(p for p in (TESTS / "saved").iterdir() if "results" not in p.name)


def merged(*arguments):
    done = run(REDZONE, "report", "--format=json", *arguments)
    findings = findings_in(done.stdout)
    assert done.returncode == bool(findings), done.stderr
    return findings


def log_of(program, name):
    return write(name, run(program, REDZONE_FORMAT="json", **GO_ON).stderr)


@pytest.mark.parametrize("format_name", ["text", "json", "sarif", "asan"])
def test_logs_of_many_processes_merge_in_every_format(format_name):
    program = build(SEVERAL)
    for _ in range(2):
        options = "halt_on_error=0:log_path='new folder/log'"
        done = run(program, REDZONE_OPTIONS=options, REDZONE_FORMAT=format_name)
        assert (done.returncode, done.stderr) == (1, "")
    assert len([*Path("new folder").glob("log.*")]) == 2
    findings = merged("new folder")
    assert kinds_of(findings) == SEVERAL_KINDS
    assert {finding["occurrences"] for finding in findings} == {2}


def test_json_reads_back_unchanged():
    log = log_of(build(SEVERAL), "log")
    Path("main.c").unlink()
    assert run(REDZONE, "report", log, "--format=json").stdout == log.read_text()
    assert "5 |     block[i] = 0;" in run(REDZONE, "report", log).stdout


def test_log_path_outlasts_a_change_of_folder_and_a_fork():
    program = build("""
        #include <stdlib.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(void) {
          chdir("/");
          close(2);
          if (fork()) wait(0);
          return ((volatile char *)malloc(1))[1];
        }
    """)
    run(program, REDZONE_OPTIONS="log_path=log")
    assert [finding["occurrences"] for finding in merged(*Path().glob("log.*"))] == [2]


def test_log_path_may_be_a_stream_or_unusable():
    program = build(OVERFLOW)
    assert "==redzone ERROR" in run(program, REDZONE_OPTIONS="log_path=stdout").stdout
    shown = run(program, REDZONE_OPTIONS="log_path=main.c/log").stderr
    assert "cannot write the log" in shown and "==redzone ERROR" in shown


@pytest.mark.parametrize("level", ["-O0", "-O3"])
def test_going_on_prints_each_finding_once(level):
    assert kinds_of(findings_of(build(SEVERAL, level), **GO_ON)) == SEVERAL_KINDS


@pytest.mark.parametrize("way", ["_Exit", "quick_exit"])
def test_going_on_fails_a_program_that_skips_its_exit_handlers(way):
    program = build(OVERFLOW.replace("free((void *)block);", f'{way}(getenv("OWN") ? 7 : 0);'))
    assert run(program, **GO_ON).returncode == 1
    assert run(program, **GO_ON, OWN="1").returncode == 7


def test_baseline_survives_a_rebuild_elsewhere_and_shifted_lines():
    log_of(build(SEVERAL, name="old/main.c"), "known")
    moved = SEVERAL.replace("      for (", "      size += 0;\n\n      for (")
    log_of(build("\n    // a new line\n" + moved, "-O2", name="new/main.c"), "same")
    shutil.rmtree("old")
    assert merged("same", "--baseline", "known") == []


def test_baseline_hides_no_new_bug():
    log_of(build(SEVERAL), "known")
    twice = SEVERAL.replace(
        "block[i] = 0;", "block[i] = 0;\n      for (int i = 9; i < 10; i++)\n        block[i] = 0;"
    )
    other_block = twice.replace(
        "free((", "char *more = malloc(2); fill(more, 2); free(more);\n      free(("
    )
    log_of(build(other_block), "later")
    done = run(REDZONE, "report", "later", "--baseline=known", "--format=json")
    assert [(f["location"]["line"], f["region"]["size"]) for f in findings_in(done.stdout)] == [
        (7, 8), (5, 2), (7, 2),
    ]  # fmt: skip
    assert (done.returncode, done.stderr) == (
        1,
        "redzone: 3 new finding(s), and 3 in the baseline.\n",
    )


@pytest.mark.parametrize("format_name", ["json", "sarif"])
@pytest.mark.parametrize("style", [{}, {"indent": 2}, {"sort_keys": True, "separators": ",:"}])
@pytest.mark.one_of(r"\[.*")
def test_baseline_that_another_tool_rewrote(format_name, style):
    log = log_of(build(SEVERAL), "log")
    text = run(REDZONE, "report", log, "--format", format_name).stdout
    values = map(json.loads, text.splitlines() if format_name == "json" else [text])
    rewritten = "".join(json.dumps(value, **style) + "\n" for value in values)
    Path("known").write_bytes(("\ufeff" + rewritten.replace("\n", " \r\n")).encode())
    assert merged(log, "--baseline=known") == []


@pytest.mark.parametrize("is_raw", [True, False])
def test_frames_are_named_by_build_id(is_raw):
    program = build(SANDBOXED if is_raw else OVERFLOW)
    Path("symbols").mkdir()
    succeed("objcopy", "--only-keep-debug", program, "symbols/any name")
    succeed("strip", program)
    write("log", run(program, REDZONE_FORMAT="json", REDZONE_SYMBOLIZE=0).stderr)
    assert "line" not in merged("log")[0]["location"]
    assert merged("log", "--symbols=symbols")[0]["location"]["line"] == (5 if is_raw else 4)
    program.unlink()
    assert "line" in merged("log", "--symbols=symbols")[0]["location"]


@pytest.mark.parametrize("kept", [5, 30, 400])
def test_cut_line_loses_only_itself(kept):
    first, second, third = log_of(build(SEVERAL), "log").read_text().splitlines()
    for text in (f"{first}\n{third}\n{second[:kept]}", f"{first}\n{second[:kept]}{third}\n"):
        done = run(REDZONE, "report", write("cut", text), "--format=json")
        assert kinds_of(findings_in(done.stdout)) == ["heap-buffer-overflow", "memory-leak"]
        assert f"cut:{text.count(chr(10)) + (not text.endswith(chr(10)))}: this line" in done.stderr


def test_fields_of_the_wrong_type_are_damage():
    finding = only_finding(build(OVERFLOW))
    lines = [finding, finding | {"stack": [{"line": "x"}]}, finding | {"region": 3}]
    done = run(REDZONE, "report", write("log", "\n".join(map(json.dumps, lines))))
    assert (done.returncode, done.stderr.count("damaged")) == (1, 2)


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        pytest.param(b"\n" + b"x" * (LONGEST_LINE + 1), ["log:2", "16 MiB"], id="long"),
        pytest.param(b'{"tool": "redzone", "a": ' + b"[" * DEEPEST_NESTING, ["100"], id="deep"),
        pytest.param(b'{"tool": "redzone", "schema": 2}', ["Upgrade"], id="newer"),
        pytest.param(gzip.compress(b"{}"), ["compressed"], id="gzip"),
        pytest.param("{}".encode("utf-16"), ["UTF-16"], id="utf-16"),
    ],
)
def test_refused_log(contents, words):
    Path("log").write_bytes(contents)
    write("out", "as it was")
    assert_refused(run(REDZONE, "report", "log", "-o", "out"), *words, status=2)
    assert Path("out").read_text() == "as it was"


def test_missing_baseline():
    done = run(REDZONE, "report", write("log", ""), "--baseline=known")
    assert_refused(done, "known", status=2)


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.name)
def test_logs_of_every_released_version_open_whole(path):
    findings = merged(path)
    assert kinds_of(findings) == SEVERAL_KINDS
    assert findings[1]["region"]["size"] == 8
    assert path.suffix == ".raw" or merged(log_of(build(SEVERAL), "now"), "--baseline", path) == []


def test_raw_records_go_to_the_log_when_the_reporter_cannot_run():
    text = SANDBOXED.replace(
        "RLIMIT_NOFILE, &(struct rlimit){0, 0}", "RLIMIT_AS, &(struct rlimit){1, 1}"
    )
    done = run(build(text), REDZONE_OPTIONS="log_path=log")
    assert (done.returncode, done.stderr) == (-signal.SIGABRT, "")
    assert merged(*Path().glob("log.*"))[0]["location"]["line"] == 5
