"""What a finding looks like, and how it reaches the user."""

import json
import re
import signal
from pathlib import Path

import pytest
from support import (
    CC,
    OVERFLOW,
    REDZONE,
    SANDBOXED,
    assert_overflows,
    build,
    findings_in,
    findings_of,
    only_finding,
    run,
    succeed,
    write,
)

LEAKS = """
    #include <stdlib.h>
    void *volatile last;
    int main(void) {
      for (int i = 0; i < 30; i++)
        last = malloc(10);
      last = malloc(7);
      last = 0;
    }
"""


def test_text():
    shown = re.sub(r"0x[0-9a-f]+", "ADDRESS", run(build(OVERFLOW)).stderr)
    assert shown.splitlines() == [
        "==redzone ERROR: heap-buffer-overflow",
        "WRITE of size 1 at ADDRESS",
        "  at main.c:4",
        "      4 |   block[1] = 0;",
        "        |            ^",
        "    #0 main main.c:4:12",
        "",
        "ADDRESS is 0 byte(s) after a 1-byte region [ADDRESS, ADDRESS)",
        "  allocated at main.c:3",
        "      3 |   volatile char *block = malloc(count);",
        "        |                          ^",
        "    #0 main main.c:3:26",
        "",
        "hint: Compare the index or length with the size that was allocated.",
        f"SUMMARY: AddressSanitizer: heap-buffer-overflow {Path.cwd()}/main.c:4:12 in main",
        "",
    ]


def test_json():
    finding = only_finding(build(OVERFLOW))
    expected = {"tool": "redzone", "schema": 1, "mode": "address", "access": "write", "size": 1}
    assert expected.items() <= finding.items()
    assert finding["stack"] == [finding["location"]]
    region = finding["region"]
    assert (region["size"], region["freed"], region["allocated"]["line"]) == (1, False, 3)


def test_names_are_demangled_and_the_location_is_the_users():
    text = """
        #include <algorithm>
        namespace shop { int prices[2]; void clear(int n) { std::fill_n(prices, n, 7); } }
        int main() { shop::clear(3); }
    """
    finding = only_finding(build(text, name="main.cpp"))
    assert finding["location"]["function"] == "shop::clear(int)"
    assert "prices" in finding["region"]["name"]
    assert not any(frame["function"].startswith("_Z") for frame in finding["stack"])


def test_threads_are_named():
    program = build("""
        #include <pthread.h>
        #include <stdlib.h>
        void *release(void *block) { free(block); return 0; }
        int main(void) {
          pthread_t thread;
          char *block = malloc(1);
          pthread_create(&thread, 0, release, block);
          pthread_join(thread, 0);
          return *block;
        }
    """)
    shown = run(program).stderr
    assert "freed on thread T1 at main.c:3" in shown
    assert "thread T1 was started by T0 at main.c:7" in shown
    assert only_finding(program)["region"]["free_thread"]["id"] == 1


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_leaks_are_grouped_by_site(level):
    program = build(LEAKS, level)
    sites = [(f["location"]["line"], f["count"], f["size"]) for f in findings_of(program)]
    assert sites == [(5, 30, 300), (6, 1, 7)]
    assert "300 byte(s) in 30 block(s) leaked" in run(program).stderr


@pytest.mark.parametrize("tracer", ["gdb -nx -batch -ex run", "strace -f -o trace"])
def test_leaks_are_found_under_a_tracer(tracer):
    assert len(findings_of(*tracer.split(), build(LEAKS))) == 2


def test_gdb_prints_padded_variables():
    text = """
        int table[3] = {1, 2, 3};
        void stop(int *pair) {}
        int main(void) { int pair[2] = {4, 5}; stop(pair); return table[0]; }
    """
    steps = ("break stop", "run", "up", "print table", "print pair")
    shown = succeed("gdb", "-nx", "-batch", *(f"-ex={step}" for step in steps), build(text)).stdout
    assert "{1, 2, 3}" in shown and "{4, 5}" in shown


def test_colour():
    program = build(OVERFLOW)
    assert "\x1b[" in run(program, REDZONE_COLOR="always").stderr

    def on_terminal(**variables):
        return run("script", "-qc", "./main", "/dev/null", TERM="xterm", **variables).stdout

    assert "\x1b[" in on_terminal()
    assert "\x1b[" not in on_terminal(NO_COLOR=1) + on_terminal(REDZONE_COLOR="never")


def test_control_characters_cannot_drive_the_terminal():
    text = OVERFLOW.replace("= 0;", "= 0; // \x1b[2J")
    shown = run(build(text, name="\x1b]0;title\x07.c")).stderr
    assert r"// \x1b[2J" in shown and r"\x1b]0;title\x07.c:4" in shown
    assert shown.replace("\n", "").isprintable()


def test_without_debug_information():
    assert "Compile with -g" in run(build(OVERFLOW, "-g0")).stderr


def test_a_line_that_the_optimiser_has_lost_is_not_claimed():
    text = """
        #include <stdlib.h>
        void left(void), right(void);
        __attribute__((noinline)) void set(int *p, int n) {
          if (n > 1) {
            left();
            *p = 1;
          } else {
            right();
            *p = 2;
          }
        }
        int main(int count, char **words) { set(malloc(count), count); }
    """
    other = write("other.c", "void left(void) {} void right(void) {}")
    shown = run(build(text, "-O2", other)).stderr
    assert re.search(r"#0 set main.c:\d+\n", shown) and "has moved an access" in shown
    exact = run(build(text, "-O0", other)).stderr
    assert "#0 set main.c:9:8\n" in exact and "has moved" not in exact
    assert "has moved" not in run(build(text, "-O0", "-gno-column-info", other)).stderr


@pytest.mark.parametrize("form", ["text", "asan"])
def test_a_column_is_not_taken_for_a_missing_line(form):
    finding = only_finding(build(OVERFLOW))
    del finding["stack"][0]["line"]
    shown = run(REDZONE, "report", write("log", json.dumps(finding)), "--format", form).stdout
    assert "main.c\n" in shown and "main.c:12" not in shown


def test_symbolizing_can_be_turned_off():
    program = build(OVERFLOW)
    for variables in ({"REDZONE_SYMBOLIZE": 0}, {"REDZONE_OPTIONS": "symbolize=0"}):
        (allocation, *_) = only_finding(program, **variables)["region"]["allocation_stack"]
        assert "function" not in allocation and allocation["module"] == str(program)


def test_reporter_ignores_the_programs_python_and_path():
    assert_overflows(build(OVERFLOW), PYTHONHOME="/missing", PATH="", LC_ALL="C")


def test_reporter_is_unseen_by_the_program():
    program = build("""
        #include <signal.h>
        #include <stdlib.h>
        #include <sys/wait.h>
        int main(void) {
          signal(SIGCHLD, _Exit);
          char *block = malloc(1);
          block[1] = 0;
          _Exit(wait(0) == -1 ? 42 : 2);
        }
    """)
    done = run(program, REDZONE_OPTIONS="halt_on_error=0")
    assert done.returncode == 42
    assert "at main.c:7" in done.stderr


def test_raw_record_is_explained_later():
    done = run(build(SANDBOXED))
    assert done.returncode == -signal.SIGABRT
    assert done.stderr.startswith("==redzone ERROR: heap-buffer-overflow\n")
    stamped = "".join(f"12:00:01 {line}\r\n" for line in done.stderr.splitlines())
    explained = run(REDZONE, "report", write("log", stamped))
    assert explained.returncode == 1
    assert "at main.c:5" in explained.stdout
    assert run(REDZONE, "report", "-", stdin=stamped).stdout == explained.stdout
    run(REDZONE, "report", "log", "--format", "json", "-o", "out")
    assert findings_in(Path("out").read_text())[0]["location"]["line"] == 5


def test_damaged_record_is_not_taken_for_a_clean_log():
    done = run(REDZONE, "report", write("log", '{"redzone_record":1,"mode":"addr'))
    assert done.returncode == 2
    assert "log:1" in done.stderr


def test_record_of_a_program_since_rebuilt_names_no_wrong_line():
    write("log", run(build(SANDBOXED)).stderr)
    build("\n" * 3 + "int moved;\n" * 50 + SANDBOXED)
    (finding,) = findings_in(run(REDZONE, "report", "log", "--format=json").stdout)
    assert "line" not in finding["region"]["allocated"]


def test_run_explains_what_a_sandboxed_program_cannot():
    assert assert_overflows(REDZONE, "run", write("main.c", SANDBOXED))["location"]["line"] == 5


def test_stripped_program_still_reports():
    succeed(CC, "-s", write("main.c", OVERFLOW))
    assert_overflows("./a.out")
