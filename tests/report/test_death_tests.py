"""Patterns that are matched against a report: clang's fit it, and the test's own text does not."""

import json
import re

import pytest
from support import CLANG, build, run, succeed

BUGS = """
    #include <pthread.h>
    #include <stdlib.h>
    int shared;
    void *volatile lost;
    void *count(void *unused) { shared++; return 0; }
    int main(int n, char **words) {
      volatile char *block = malloc(8);
      pthread_t threads[2];
      switch (words[1][0]) {
      case 'u': free((void *)block); return *block;
      case 'd': free((void *)block); break;
      case 'l': lost = malloc(5), lost = 0; break;
      case 's': *(volatile int *)0 = 1; break;
      case 'o': shared = 0x7fffffff; shared += n; break;
      case 'r':
        for (int i = 0; i < 2; i++) pthread_create(&threads[i], 0, count, 0);
        for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
      }
      free((void *)block);
    }
"""


def summaries(program, bug):
    return re.findall(r"^SUMMARY: .*", run(program, bug).stderr, re.MULTILINE)


@pytest.mark.parametrize(
    ("sanitizer", "bugs"),
    [("address", "udls"), ("thread", "r"), ("address,undefined", "o"), ("hwaddress", "u")],
)
def test_summary_is_clangs(sanitizer, bugs):
    def essence(line):
        """clang's UBSan gives neither the folder nor the function."""
        return re.sub(r"/\S*/| in main$", "", line).strip() if "Undefined" in line else line

    ours = build(BUGS, f"-fsanitize={sanitizer}")
    aliasing = ["-fsanitize-hwaddress-experimental-aliasing"] * (sanitizer == "hwaddress")
    succeed(*CLANG, "-g", "-w", f"-fsanitize={sanitizer}", *aliasing, f"{ours}.c", "-o", "theirs")
    for bug in bugs:
        (expected,) = summaries("./theirs", bug) or summaries("./theirs", bug)
        assert [*map(essence, summaries(ours, bug))] == [essence(expected)]


@pytest.mark.parametrize(
    "statement",
    [
        'CRASH; use("needle");',
        'use("a \\" needle"); CRASH;',
        """use('"'); use(1'000); use("needle"); CRASH; // it's""",
        'use(R"x(a )" needle)x"); CRASH;',
        'use(R"(first\n needle)"); CRASH;',
        'CRASH; use(u8R"(needle\n)");',
        'use("first \\\n needle"); CRASH;',
        '/* " */ CRASH; use(L"needle");',
    ],
)
def test_quoted_line_keeps_its_literals_from_a_pipe(statement):
    lead = "#define CRASH *(volatile int *)0 = 1\ntemplate <class T> void use(T) {}\n"
    program = build(f"{lead}int main() {{\n{statement}\n}}\n", name="main.cpp")
    shown = run(program).stderr
    assert "CRASH;" in shown and "needle" not in shown
    as_json = run(program, REDZONE_FORMAT="json").stderr
    assert "needle" not in as_json and "needle" in json.loads(as_json)["location"]["text"]


def test_terminals_and_logs_show_literals():
    program = build('int main(void) { return *(volatile int *)0 + *"needle"; }')
    assert "needle" in run("script", "-qc", "./main", "/dev/null").stdout
    run(program, REDZONE_OPTIONS="log_path=log")
    assert "needle" in next(program.parent.glob("log.*")).read_text().splitlines()[3]
