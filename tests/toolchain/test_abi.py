"""A number that a pass and the runtime share is changed in one place."""

import shutil
from pathlib import Path

from support import CC, build, only_finding, run, write

import redzone

BLOCKS = """
    #include <unistd.h>
    static void process(void) __attribute__((nonblocking)) { usleep(1); }
    int main(void) { process(); }
"""


def test_pass_and_runtime_both_follow_a_changed_number(monkeypatch):
    shutil.copytree(Path(redzone.__file__).parent, "package/redzone")
    monkeypatch.setenv("PYTHONPATH", str(Path("package").absolute()))
    build(BLOCKS, "-fsanitize=realtime")  # so that the cache holds a runtime with the old number
    with Path("package/redzone/abi/realtime.py").open("a") as file:
        file.write("REGION_SEAL = 123456789\n")

    emitted = run(CC, "-fsanitize=realtime", "-S", "-emit-llvm", write("a.c", BLOCKS), "-o", "-")
    assert "123456789" in emitted.stdout
    assert only_finding(build(BLOCKS, "-fsanitize=realtime"))["via"] == "usleep"
