"""What race mode finds beside races on memory: in locks, threads, signal handlers and libc."""

import json
import re
from pathlib import Path

import pytest
from support import CC, CLANG, REDZONE, assert_clean, findings_in, run, succeed, write
from support.corpus import header

from redzone.report.finding import location_in
from redzone.report.records import read_finding
from redzone.toolchain.unit import option_tables

SOURCE = Path(__file__).with_name("cases.c")
CASES = dict(re.findall(r'^CASE\((\w+), "(.*?)"\)', SOURCE.read_text(), re.MULTILINE))
PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.c"))


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("threads") / "cases"
    succeed(CC, "-fsanitize=thread", "-g", "-O1", "-w", "-pthread", SOURCE, "-o", path)
    return path


def findings_of(*command, **variables):
    done = run(*command, timeout=120, REDZONE_FORMAT="json", **variables)
    findings = findings_in(done.stderr)
    assert done.returncode == 66 * bool(findings), done.stderr
    return findings


def lines_marked(path, mark):
    lines = enumerate(path.read_text().splitlines(), 1)
    return {number for number, line in lines if mark in line.partition("//")[2].split()}


def lines_named(findings):
    stacks = (stack for fields in findings for stack in read_finding(fields).stacks() if stack)
    return {location_in(stack).line for stack in stacks}


@pytest.mark.parametrize("case", CASES)
def test_case(program, case):
    findings = findings_of(program, case)
    assert [f.get("problem", f["error"]) for f in findings] == CASES[case].split()
    assert lines_marked(SOURCE, case) <= lines_named(findings)


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
@pytest.mark.one_in(3)
def test_program(path):
    succeed(CC, "-fsanitize=thread", "-g", "-O1", "-w", "-pthread", path, "-o", "run")
    (finding,) = findings_of("./run")
    assert finding["error"] == header(path, "expect")
    assert finding["location"]["line"] in lines_marked(path, "BUG")


@pytest.mark.parametrize(
    ("case", "phrases"),
    [
        (
            "opposite_orders",
            [
                "locks are taken in a circle: 'second' -> 'first' -> 'second'",
                "thread T1 'forwards' took 'first' at",
                "and then asked for 'second' at",
                "SUMMARY: ThreadSanitizer: lock-order-inversion (potential deadlock)",
            ],
        ),
        ("long_cycle", ["'many'+40 -> 'many'+80", "and so on for 4968 more"]),
        ("stuck_in_join", ["thread T0 waits for T1 to end", "waits for 'first', which T0 holds"]),
        ("handover", ["does not hold it ('first', held by thread T0) in pthread_mutex_unlock"]),
        ("destroy_locked", ["'first' was made at", "ThreadSanitizer: destroy of a locked mutex"]),
        ("printing_in_handler", ["not async-signal-safe (SIGALRM) in printf"]),
        ("close_in_use", ["both use file descriptor 3", "hint: Close a descriptor only after"]),
        ("close_in_use", ["\ncall of close on thread T0", "previous call of write on thread T1"]),
        ("two_locks", ["T1 had taken 'first' at", "hold different locks, 'second' and 'first'"]),
        ("one_lock", ["Only thread T1 holds 'first'. Take it for the read on thread T0 too."]),
        ("read_locks", ["on thread T1 'reader'", "Both hold 'table' only for reading."]),
        ("one_of_many_locks", ["T1 had taken one of many locks at"]),
        ("unordered_block", ["nothing to order that after its allocation"]),
        ("named_fiber", ["on thread T1 'worker'"]),
        ("library_object", ["both use a Vendor::List"]),
        ("hidden_state", ["all callers of strtok share", "hint: strtok is not thread-safe"]),
    ],
)
def test_text(program, case, phrases):
    text = run(program, case, timeout=120).stderr
    assert [phrase for phrase in phrases if phrase not in text] == [], text


@pytest.mark.parametrize("case", ["opposite_orders", "handover", "never_joined", "close_in_use"])
def test_log_gives_the_finding_back_in_every_format(program, case):
    run(program, case, REDZONE_OPTIONS="log_path=log", REDZONE_FORMAT="json")
    (log,) = Path().glob("log.*")
    (finding,) = findings_in(log.read_text())
    for name in ("sarif", "html"):
        run(REDZONE, "report", log, "--format", name, "-o", f"all.{name}")
    (result,) = json.loads(Path("all.sarif").read_text())["runs"][0]["results"]
    assert result["properties"]["finding"] == finding
    titles = [flow["message"]["text"].replace("'", "&#39;") for flow in result["codeFlows"]]
    assert all(title in Path("all.html").read_text() for title in titles)
    assert "WARNING: ThreadSanitizer: " in run(program, case, REDZONE_FORMAT="asan").stderr


@pytest.mark.parametrize(
    ("case", "heard"),
    [
        (
            "opposite_orders",
            "lock-order-inversion with 2 stacks: global second global first unnamed forwards",
        ),
        ("destroy_locked", "mutex-destroy-locked with 1 stacks: global first unnamed"),
    ],
)
def test_program_hears_of_a_finding(program, case, heard):
    done = run(program, case, REDZONE_FORMAT="asan")
    assert done.stdout == heard
    assert done.stderr.endswith("ThreadSanitizer: reported 1 warnings\n")


def test_report_without_python(program):
    text = run("sh", "-c", f"ulimit -n 4; exec {program} opposite_orders").stderr
    assert "WARNING: ThreadSanitizer: lock-order-inversion (potential deadlock)" in text
    assert "In thread T1 'forwards':\n  Mutex 'first'" in text
    assert "`redzone report FILE`" in text


@pytest.mark.parametrize(
    ("case", "option", "rule"),
    [
        ("opposite_orders", "detect_deadlocks=0", "deadlock:^opposite_orders$"),
        ("opposite_orders", "report_bugs=0", "deadlock:^second$"),
        ("handover", "report_mutex_bugs=0", "mutex:unlock_first"),
        ("destroy_locked", "report_destroy_locked=0", "called_from_lib:/cases$"),
        ("never_joined", "report_thread_leaks=0", "thread:never_joined"),
        ("allocation_in_handler", "report_signal_unsafe=0", "signal:^allocate$"),
        ("errno_in_handler", "report_signal_unsafe=0", "signal:^fail$"),
        ("other_socket_pair", "io_sync=2", "race_top:send_near"),
        ("one_lock", "force_seq_cst_atomics=1", "race:write_locked"),
        ("atomic_against_plain", "report_atomic_races=0", "race:^shared$"),
        ("hidden_state", "ignore_interceptors_accesses=1", "race:strtok"),
    ],
)
def test_finding_can_be_waived(program, case, option, rule):
    assert_clean(program, case, TSAN_OPTIONS=option)
    assert_clean(program, case, TSAN_OPTIONS=f"suppressions={write('rules', rule)}")
    others = "".join(f"{kind}:nowhere\n" for kind in ("deadlock", "mutex", "thread", "signal"))
    assert findings_of(program, case, TSAN_OPTIONS=f"suppressions={write('rules', others)}")


@pytest.mark.parametrize(
    ("case", "option"),
    [("channels_that_order", "io_sync=0"), ("writes_ignored", "enable_annotations=0")],
)
def test_option_takes_order_away(program, case, option):
    assert {f["error"] for f in findings_of(program, case, TSAN_OPTIONS=option)} == {"data-race"}


@pytest.mark.parametrize(
    ("part", "left"), [("memory-access", "atomic"), ("atomics", "plain"), ("func-entry-exit", "")]
)
def test_part_of_the_checks_can_be_left_out(part, left):
    text = """
        #include <pthread.h>
        #include <string.h>
        int plain, atomic, turn;
        void *work(void *unused) {
          plain++;
          __atomic_fetch_add(&atomic, 1, __ATOMIC_RELAXED);
          return __atomic_store_n(&turn, 1, __ATOMIC_RELAXED), unused;
        }
        int main(void) {
          pthread_t thread;
          pthread_create(&thread, 0, work, 0);
          while (!__atomic_load_n(&turn, __ATOMIC_RELAXED)) {}
          plain++;
          explicit_bzero(&atomic, sizeof atomic);
          return pthread_join(thread, 0);
        }
    """
    flags = ("-fsanitize=thread", f"-fno-sanitize-thread-{part}", "-g")
    succeed(CC, *flags, write("main.c", text), "-o", "run")
    names = {finding["region"]["name"] for finding in findings_of("./run")}
    assert names == ({left} if left else {"plain", "atomic"})


def test_every_key_of_tsans_has_a_fate():
    succeed(*CLANG, "-fsanitize=thread", write("empty.c", "int main() {}"), "-o", "tsan")
    keys = re.findall(r"^\t(\w+)$", run("./tsan", TSAN_OPTIONS="help=1").stderr, re.MULTILINE)
    tables = "".join(table.read_text() for table in option_tables())
    assert "history_size" in keys
    assert set(keys) - set(re.findall(r"^[A-Z]+\((\w+)", tables, re.MULTILINE)) == set()
