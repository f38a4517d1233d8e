"""One reporter serves a process, whatever that does between its findings."""

import json
import signal
from pathlib import Path

import pytest
from support import BIN, GO_ON, build, findings_in, run, with_reporter

PROGRAM = """
    #define _GNU_SOURCE
    #include <fcntl.h>
    #include <signal.h>
    #include <stdlib.h>
    #include <sys/prctl.h>
    #include <sys/wait.h>
    #include <unistd.h>
    volatile char *block;
    void first(void) { block[1] = 0; }
    void second(void) { block[2] = 0; }
    int main(void) {
      block = malloc(1);
      %s
    }
"""


def run_steps(steps, format_name="json"):
    return run(build(PROGRAM % steps), REDZONE_FORMAT=format_name, timeout=60, **GO_ON)


def functions_in(text):
    return [finding["location"]["function"] for finding in findings_in(text)]


def test_many_findings_start_one_python():
    program = build(PROGRAM % "\n".join(f"block[1] = {n};" for n in range(50)))
    script = f'echo >> starts; exec {BIN / "python"} "$@"'
    done = run(with_reporter(program, script), REDZONE_FORMAT="json", **GO_ON)
    assert (done.returncode, len(findings_in(done.stderr))) == (1, 50)
    assert Path("starts").read_text() == "\n"


@pytest.mark.parametrize("before", ["", "prctl(PR_SET_CHILD_SUBREAPER, 1);"])
def test_wait_sees_no_reporter(before):
    done = run_steps(f"{before} signal(SIGCHLD, _Exit); first(); second(); return 41 - wait(0);")
    assert (done.returncode, functions_in(done.stderr)) == (42, ["first", "second"])


def test_descriptors_are_closed_and_reused():
    done = run_steps("""
        first();
        if (open("mine", O_CREAT | O_WRONLY, 0600) != 3) return 9;
        for (int fd = 4; fd < 1020; fd++) dup2(3, fd);
        first(); second();
    """)
    assert (done.returncode, functions_in(done.stderr)) == (1, ["first", "second"])
    assert not Path("mine").read_bytes()


def test_stderr_is_moved_and_a_pipe_is_not_held():
    done = run_steps("""
        int ends[2];
        char text[4096];
        pipe(ends); dup2(ends[1], 2); close(ends[1]);
        first();
        dup2(1, 2);
        while (read(ends[0], text, sizeof text) > 0) {}
        second();
    """)
    assert functions_in(done.stdout) == ["second"]


def test_child_has_a_reporter_of_its_own():
    done = run_steps("first(); if (!fork()) { first(); _exit(0); } wait(0); second();")
    assert functions_in(done.stderr) == ["first", "first", "second"]


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("raise(SIGKILL);", -signal.SIGKILL),
        ('execl("/bin/true", "true", NULL);', 0),
        ("return 0;", 1),
    ],
)
def test_sarif_outlasts_the_program(ending, status):
    done = run_steps(f"first(); second(); {ending}", "sarif")
    assert done.returncode == status
    assert len(json.loads(done.stderr)["runs"][0]["results"]) == 2


def test_callers_of_one_deep_helper_are_different_findings():
    helpers = "".join(f"void step{n}(void) {{ step{n - 1}(); }}\n" for n in range(1, 5))
    helpers = f"extern volatile char *block;\nvoid step0(void) {{ block[1] = 0; }}\n{helpers}"
    Path("vendor").mkdir()
    Path("vendor/helpers.h").write_text(helpers)
    text = "#include <helpers.h>\n" + PROGRAM % "step4();\nstep4();"
    done = run(build(text, "-isystem", "vendor"), REDZONE_FORMAT="json", **GO_ON)
    assert functions_in(done.stderr) == ["main", "main"]
