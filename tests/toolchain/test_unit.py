"""A checker is one folder and one row, and a libc function is one row."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, run, succeed, write

from redzone import modes
from redzone.toolchain.dispatch import Dispatch
from redzone.toolchain.unit import write_unit

CHECKER = """
    // Finds blocks of 13 bytes, and writes to 13 bytes by libc.
    #include "base/options.h"
    #include "findings/finding.h"

    static void find(size_t size) {
      if (size == (size_t)rz_options.unlucky_size && rz_finding_begin("invalid-free"))
        rz_finding_end();
    }
    void luck_on_block_allocated(uintptr_t slot, size_t slot_size, uintptr_t begin, size_t size) {
      find(size);
    }
    void luck_on_access(const char *via, uintptr_t begin, size_t size, bool writes) { find(size); }
    bool luck_answer_can_skip_access(uintptr_t begin, size_t size) { return false; }
"""
PROGRAM = """
    #include <stdlib.h>
    int (*volatile find_bit)(long), ffsl(long);
    int main(int count, char **words) {
      char *block = malloc(atoi(words[1]));
      (find_bit = ffsl)(atoi(words[2]));
      free(block);
    }
"""


def test_new_checker_and_new_row_need_nothing_else():
    package = Path(shutil.copytree(ROOT / "src" / "redzone", "redzone"))
    write("redzone/runtime/checkers/luck/find.c", CHECKER)
    write("redzone/runtime/checkers/luck/options.def", "NUMBER(unlucky_size, 13, 99)\n")
    table = package / "modes.py"
    table.write_text(table.read_text().replace('("leaks", "undefined")', '("leaks", "luck")'))
    write("redzone/runtime/libc/table/new.txt", "int ffsl(long n): WRITES(&n, n)")
    compiler = "from redzone.cli.compilers import cc; cc()"
    succeed(sys.executable, "-c", compiler, "--mode=leak", "-w", write("main.c", PROGRAM))
    statuses = [run("./a.out", *sizes).returncode for sizes in [(20, 1), (13, 1), (20, 13)]]
    assert statuses == [0, 23, 23]
    assert run("./a.out", 13, 1, REDZONE_OPTIONS="unlucky_size=7").returncode == 0


EVENTS = """
RZ_EVENT rz_on_ring(int bell);
RZ_ANY rz_ask_is_in(void);
RZ_ALL rz_ask_is_out(void);
RZ_FOLD(int)
rz_ask_price(int step, int so_far);
"""
LISTENERS = {
    "cat": "void cat_on_ring(int n) { log = log * 10 + n; }\n"
    "int cat_answer_price(int step, int sum) { return sum + step; }",
    "dog": "void\ndog_on_ring(int n) { log = log * 10 + n + 1; }\n"
    "bool dog_answer_is_out(void) { return false; }\n"
    "int dog_answer_price(int step, int sum) { return sum * step; }",
}


def test_listeners_are_called_in_order_and_their_answers_combined():
    code = [
        "#include <stdbool.h>\nint log;",
        *LISTENERS.values(),
        *Dispatch(EVENTS, LISTENERS).definitions(),
        "int main(void) { rz_on_ring(1); return log + rz_ask_price(3, 7)"
        " + 100 * (rz_ask_is_in() || rz_ask_is_out()); }",
    ]
    succeed("gcc", "-w", "-fno-builtin", write("main.c", "\n".join(code)))
    assert run("./a.out").returncode == 12 + 30


def test_listener_to_no_event_is_refused():
    with pytest.raises(ValueError, match="cat_on_knock"):
        Dispatch(EVENTS, {"cat": "void cat_on_knock(void) {}"})


@pytest.mark.parametrize(
    ("mode", "has", "lacks"),
    [
        (
            modes.ADDRESS,
            ["memcpy", "longjmp", "pthread_mutex_lock"],
            ["__cxa_atexit", "sched_yield"],
        ),
        (modes.RACE, ["memcpy", "longjmp", "__cxa_atexit"], ["sched_yield"]),
        (modes.REALTIME, ["sched_yield", "longjmp", "malloc"], ["memcpy", "mmap"]),
        (modes.LEAK, ["longjmp", "dlclose"], ["memcpy", "pthread_mutex_lock"]),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_mode_gets_the_interceptors_that_it_hears(mode, has, lacks):
    write_unit(mode, modes.X86_64, Path.cwd())
    table = Path("libc_table.h").read_text().replace(")", ",")
    assert [name for name in (*has, *lacks) if f", {name}," in table] == has


def test_include_against_the_direction_fails_the_lint():
    shutil.copytree(ROOT / "src" / "redzone", "redzone")
    write("redzone/runtime/base/up.c", '#include "heap/spans.h"\n')
    write("redzone/runtime/heap/nosy.c", "#if RZ_WITH_RACE\n#endif\n")
    done = subprocess.run(
        [sys.executable, ROOT / "scripts" / "includes.py"],
        env={"PYTHONPATH": "."}, capture_output=True, text=True, check=False,
    )  # fmt: skip
    assert done.returncode == 1
    assert "base may not include from heap" in done.stderr
    assert "names RZ_WITH_RACE" in done.stderr
