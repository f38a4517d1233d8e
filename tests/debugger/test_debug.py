"""`redzone debug` with the real gdb."""

import pytest
from support import CC, REDZONE, assert_refused, build, need, run, succeed, write

PROGRAM = """
    #include <stdlib.h>
    #include <string.h>
    int table[4];
    char *volatile stale;
    void keep_local(void) { char gone[6]; stale = gone; }
    char *make(int size) { return malloc(size); }
    void release(char *block) { free(block); }
    int main(void) {
      char name[10], *live = make(20), *large = make(1 << 20), *freed = make(12);
      int plain[2] = {0};
      keep_local();
      release(freed);
      strcpy(name, "name");
      memset(freed, 0, 12);
    }
"""
ANSWERS = {
    "live + 21": ["1 byte(s) after a live 20-byte heap block", "make at", "main.c:9"],
    "large + 70000": ["70000 byte(s) inside a live 1048576-byte heap block"],
    "freed": ["a freed 12-byte heap block", "Freed at:", "release at", "Made by malloc at:"],
    "&name[3]": ["3 byte(s) inside the 10-byte local 'name' of main", "is running"],
    "plain": ["the 8-byte local 'plain' of main"],
    "stale": ["'gone' of keep_local", "main.c:5", "has returned"],
    "&table[1]": ["table + 4"],
    "8": ["no block or variable"],
}


def debug(*arguments, orders=()):
    need("gdb")
    done = run(REDZONE, "debug", *(f"--ex={order}" for order in orders), *arguments)
    assert "Traceback" not in done.stderr, done.stderr
    assert "Python Exception" not in done.stderr, done.stderr
    return done


def assert_answers(*arguments, questions=ANSWERS):
    orders = [order for q in questions for order in ("echo @@\\n", f"redzone describe {q}")]
    start, *answers = debug(*arguments, orders=orders).stdout.split("@@")
    assert "memset(freed, 0, 12);" in start  # the user's frame is the one selected
    for question, answer in zip(questions, answers, strict=True):
        assert all(words in answer for words in ANSWERS[question]), answer


def test_it_stops_after_the_report():
    done = debug("--", build(PROGRAM), orders=["print plain"])
    assert "==redzone ERROR: use-after-free" in done.stderr
    assert "$1 = {0, 0}" in done.stdout


def test_describe_says_what_each_address_is():
    assert_answers("--", build(PROGRAM))


def test_describe_works_in_a_core_file():
    program = build(PROGRAM)
    debug("--", program, orders=["generate-core-file core"])
    assert_answers("--core=core", "--", program)


def test_describe_works_with_tags():
    assert_answers("--", build(PROGRAM, "--mode=tag"), questions=["live + 21"])


def test_library_of_a_plain_program():
    succeed(CC, "-g", "-shared", "-fPIC", "-Dmain=entry", write("lib.c", PROGRAM), "-o", "lib.so")
    succeed("gcc", write("plain.c", "int entry(void);\nint main() { entry(); }"), "./lib.so")
    assert_answers("--", "./a.out", questions=["freed"])


@pytest.mark.parametrize(
    "place", ["__asan_report_error", "__asan_on_error", "__asan::ReportGenericError"]
)
def test_asans_breakpoints_work(place):
    orders = f"-ex=break {place}", "-ex=run", "-ex=backtrace"
    done = run("gdb", "-batch", *orders, build(PROGRAM))
    assert "Breakpoint 1," in done.stdout
    assert "main.c:14" in done.stdout


def test_bad_input_is_named():
    need("gdb")
    assert_refused(run(REDZONE, "debug", "--", "./none"), "no program", status=125)
    done = debug("--", build(PROGRAM), orders=["redzone describe", "redzone describe nothing"])
    assert "Name a pointer" in done.stderr
    assert 'No symbol "nothing"' in done.stderr
