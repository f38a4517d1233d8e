"""`redzone run`, `build`, `exec`, `instrument`, `report` and `doctor`."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from support import (
    CC,
    CLANG,
    OVERFLOW,
    REDZONE,
    assert_clean,
    assert_overflows,
    run,
    succeed,
    write,
)

from redzone.toolchain.ldc import find_ldc


@pytest.mark.parametrize(
    "command", ["", "run", "build", "exec", "test", "report", "instrument", "doctor"]
)
def test_help(command):
    assert f"redzone {command}" in succeed(REDZONE, *command.split(), "--help").stdout


def test_run_passes_on_arguments_input_and_status():
    text = """
        #include <stdio.h>
        int main(int count, char **words) {
          printf("%s %s %c", words[1], words[2], getchar());
          return STATUS;
        }
    """
    source = write("main.c", text)
    done = run(REDZONE, "run", "-D", "STATUS=7", source, "--", "--help", "--", stdin="x")
    assert (done.returncode, done.stdout, os.listdir()) == (7, "--help -- x", ["main.c"])


def test_run_exits_as_a_shell_does_after_a_signal():
    done = run(REDZONE, "run", "--mode", "address", write("main.c", OVERFLOW))
    assert done.returncode == 128 + signal.SIGABRT


def test_run_hands_termination_to_the_program():
    text = '#include <unistd.h>\nint main(void) { write(1, "!", 1); pause(); }'
    with subprocess.Popen([REDZONE, "run", write("main.c", text)], stdout=subprocess.PIPE) as ours:
        assert ours.stdout.read(1) == b"!"
        ours.terminate()
        assert ours.stdout.read() == b""
    assert ours.returncode == 128 + signal.SIGTERM


def test_termination_reaches_a_program_that_has_only_just_started():
    done = run(REDZONE, "exec", "--mode=guard", "sh", "-c", "kill $PPID; exec sleep 60", timeout=50)
    assert done.returncode == 128 + signal.SIGTERM


def test_build_mixes_c_and_cxx():
    write("poke.c", "void poke(char *new) { new[1] = 0; }")
    write("main.cpp", 'extern "C" void poke(char *); int main() { poke(new char[1]); }')
    assert_clean(REDZONE, "build", "main.cpp", "poke.c", "-o", "program")
    assert assert_overflows("./program")["location"]["line"] == 1


def test_awkward_paths():
    folder = Path("""a "b" 'c' $d \\ é 日本""").absolute()
    source = write(folder / "naïve file.c", OVERFLOW)
    finding = assert_overflows(REDZONE, "run", source, TMPDIR=folder)
    assert finding["location"]["file"] == str(source)


def test_exec_checks_a_plain_programs_library_calls():
    text = "#include <string.h>\nint main(int n, char **w) { strcpy(strdup(w[1]), w[2]); }"
    succeed("gcc", "-g", write("main.c", text))
    assert_clean(REDZONE, "exec", "--", "./a.out", "ab", "cd")
    assert_overflows(REDZONE, "exec", "--", "./a.out", "ab", "cde")


def test_exec_runs_a_shell():
    assert run(REDZONE, "exec", "sh", "-c", "ls | cat; exit 3").returncode == 3


def test_exec_runs_a_checked_program():
    succeed(CC, write("main.c", OVERFLOW))
    assert_clean(REDZONE, "exec", "./a.out", "valid")
    assert_overflows(REDZONE, "exec", "./a.out")


@pytest.mark.parametrize("output", ["checked.ll", "checked.bc"])
def test_instrument_gives_ir_that_can_be_linked(output):
    succeed(*CLANG, "-S", "-emit-llvm", write("main.c", OVERFLOW))
    assert_clean(REDZONE, "instrument", "main.ll", "-o", output)
    succeed(*CLANG, "-c", output)
    succeed(CC, "checked.o")
    assert_overflows("./a.out")


def test_report_of_a_log_without_findings():
    assert assert_clean(REDZONE, "report", write("log", "all is well\n")).stdout == ""


def test_report_does_not_call_explained_findings_clean():
    write("log", run(REDZONE, "run", write("main.c", OVERFLOW)).stderr)
    done = run(REDZONE, "report", "log")
    assert done.returncode == 2
    assert "log:1: this finding is only text" in done.stderr


@pytest.mark.full
def test_doctor():
    find_ldc()
    lines = succeed(REDZONE, "doctor").stdout.splitlines()
    rows = {row[0]: row[1:4] for row in map(str.split, filter(None, lines))}
    assert rows["mode"] == ["C", "C++", "D"]
    for mode in ("address", "race", "tag", "guard", "realtime"):
        assert rows[mode] == ["works"] * 3
    assert rows["type"] == ["works", "works", "no"]


def test_doctor_says_why_not():
    done = run(REDZONE, "doctor", "--json", REDZONE_CLANG="gcc")
    assert done.returncode == 1
    assert "REDZONE_CLANG" in json.loads(done.stdout)["modes"]["address"]["reason"]
