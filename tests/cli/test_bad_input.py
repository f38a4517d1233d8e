"""Each mistake gets one message with the remedy, and leaves nothing half made."""

import os
import shutil
import socket
from pathlib import Path

import pytest
from support import CC, CLANG, OVERFLOW, REDZONE, assert_refused, build, run, succeed, write

from redzone.errors import RedzoneError
from redzone.toolchain.find import find_toolchain


@pytest.fixture(autouse=True)
def _source(_in_own_folder):
    write("main.c", OVERFLOW)


def limited(limit, *command, **variables):
    # With that signal blocked, a write past the limit fails as it does on a full disk.
    script = f'ulimit {limit}; exec env --block-signal=XFSZ "$@"'
    return run("bash", "-c", script, "-", *command, **variables)


@pytest.mark.parametrize(
    ("command", "words", "status"),
    [
        ("run", "source files", 125),
        ("run --mode adress main.c", "Choose from: address", 125),
        ("run main.c --mode", "Choose from: address", 125),
        ("run -c main.c", "redzone build", 125),
        ("run --version main.c", "no program", 125),
        ("run -static main.c", "Leave it out", 125),
        ("build -static-pie main.c", "Leave it out", 1),
        ("build -m32 -c main.c", "x86_64-linux-gnu", 1),
        ("build --policy=sound main.c", "--policy is for", 1),
        ("build --policy=fast main.c", "desan (lossy)", 1),
        ("build --mode=msan --strict main.c", "--strict is for", 1),
        ("exec --mode=msan -- true", "cannot be preloaded", 125),
        ("exec -- ./missing", "./missing", 125),
        ("exec --mode nope -- true", "Choose from", 125),
        ("instrument missing.ll -o out.ll", "missing.ll", 1),
        ("instrument main.c -o out.ll", "LLVM IR", 1),
        ("report missing.log", "missing.log", 2),
        ("report main.c --format xml", "text, json", 2),
    ],
)
def test_bad_command_line(command, words, status):
    assert_refused(run(REDZONE, *command.split()), words, status=status)
    assert os.listdir() == ["main.c"]


@pytest.mark.parametrize("source", ["missing.c", "bad.c"])
def test_run_shows_clangs_error(source):
    write("bad.c", "int main(void) { return missing; }")
    done = run(REDZONE, "run", source)
    assert (done.returncode, done.stderr) == (125, run(*CLANG, "-c", source).stderr)


def test_exec_refuses_a_static_program():
    succeed("gcc", "-static", "main.c")
    assert_refused(run(REDZONE, "exec", "./a.out"), "statically", status=125)


@pytest.mark.parametrize("clang", ["missing", "gcc", "true", CC], ids=os.path.basename)
def test_unusable_clang(clang):
    assert_refused(run(CC, "main.c", REDZONE_CLANG=clang), "REDZONE_CLANG", "unset")


def test_old_clang():
    clang = write("clang", "#!/bin/sh\necho /usr/lib/llvm-14/lib/clang/14.0.6")
    clang.chmod(0o755)
    assert_refused(run(CC, "main.c", REDZONE_CLANG=clang), "clang 14", "19 or newer")


def test_no_toolchain_and_no_network(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        variables = {name: None for name in os.environ if name.lower().endswith("_proxy")}
        variables |= {"HTTPS_PROXY": proxy, "HTTP_PROXY": proxy, "REDZONE_CLANG": None}
        done = run(CC, "main.c", PATH=tmp_path, REDZONE_CACHE="cache", **variables)
    assert_refused(done, "cannot install LLVM", "network")
    assert not [path for path in Path("cache").iterdir() if path.is_dir()]


def test_cache_that_cannot_be_written():
    assert_refused(run(CC, "main.c", REDZONE_CACHE="main.c/cache"), "REDZONE_CACHE")


def test_full_disk_while_building_the_runtime():
    done = limited("-f 64", CC, "main.c", REDZONE_CACHE="cache")
    assert_refused(done, "room")
    assert not [path for path in Path("cache").iterdir() if path.is_dir()]


@pytest.mark.parametrize("blocks", [0, 1, 3])
def test_full_disk_while_compiling(blocks):
    done = limited(f"-f {blocks}", CC, "-g", "-c", "main.c")
    assert (done.returncode, os.listdir()) == (1, ["main.c"])
    assert done.stderr.count("error:") == 1, done.stderr


def test_full_disk_under_the_output():
    done = run(CC, "-c", "main.c", "-o", "/dev/full")
    assert done.returncode == 1
    assert done.stderr.count("No space") == 1, done.stderr


def test_full_disk_while_instrumenting():
    succeed(*CLANG, "-S", "-emit-llvm", "main.c")
    assert_refused(run(REDZONE, "instrument", "main.ll", "-o", "/dev/full"), "No space", "room")


def test_address_space_limit():
    done = limited("-v 4000000", build(OVERFLOW))
    assert_refused(done, "ulimit -v", status=125)


def test_address_space_limit_too_low_to_compile():
    assert_refused(limited("-v 100000", CC, "main.c"), "ulimit -v")


def test_missing_linker(tmp_path):
    shutil.copy("main.c", "linker")
    done = run(CC, "main.c", f"--ld-path={tmp_path / 'linker'}")
    assert done.returncode == 1
    assert "linker" in done.stderr and "Traceback" not in done.stderr


def test_unsupported_system(monkeypatch):
    monkeypatch.setattr(os, "uname", lambda: os.uname_result(("Linux", "", "", "", "riscv64")))
    with pytest.raises(RedzoneError, match=r"riscv64.*needs Linux with glibc"):
        find_toolchain()
