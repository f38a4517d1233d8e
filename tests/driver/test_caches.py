"""Objects are reproducible, and build caches hit and miss when they should."""

import json
import os
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest
from support import (
    CC,
    CXX,
    OVERFLOW,
    REDZONE,
    ROOT,
    assert_overflows,
    from_conda_forge,
    need,
    run,
    succeed,
    write,
)

import redzone
from redzone.toolchain.find import find_toolchain


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 --strict", "-O1 --mode=address+ubsan"])
@pytest.mark.parametrize("source", ["examples/evaluate/list.c", "examples/container_overflow.cpp"])
def test_same_input_gives_the_same_object(source, flags):
    compiler = CXX if source.endswith("pp") else CC
    for seed in (1, 2):
        Path(f"tmp{seed}").mkdir()
        variables = {"PYTHONHASHSEED": seed, "TMPDIR": Path(f"tmp{seed}").absolute()}
        succeed(compiler, "-g", *flags.split(), "-c", ROOT / source, "-o", "unit.o", **variables)
        os.rename("unit.o", f"{seed}.o")
    assert Path("1.o").read_bytes() == Path("2.o").read_bytes()


@pytest.fixture(scope="module")
def copied_package(tmp_path_factory):
    """One for all the tests, since each copy needs a runtime of its own."""
    folder = tmp_path_factory.mktemp("package")
    return shutil.copytree(Path(redzone.__file__).parent, folder / "redzone")


@pytest.fixture
def own_code(copied_package, monkeypatch):
    """A file of a copy of the package, which the compilers then run from."""
    monkeypatch.setenv("PYTHONPATH", str(copied_package.parent))
    return copied_package / "instrument/address/shadow.py"


def change(path):
    with path.open("a") as file:
        file.write("# changed\n")


class Ccache:
    def __init__(self, monkeypatch):
        self.program = need("ccache")
        monkeypatch.setenv("CCACHE_DIR", str(Path("cache").absolute()))

    def hits(self):
        counts = succeed(self.program, "--print-stats").stdout
        return sum(map(int, re.findall(r"^\w+_cache_hit\t(\d+)", counts, re.MULTILINE)))


class Sccache:
    def __init__(self, monkeypatch):
        self.program = from_conda_forge("sccache")
        monkeypatch.setenv("SCCACHE_DIR", str(Path("cache").absolute()))
        monkeypatch.setenv("SCCACHE_SERVER_PORT", str(free_port()))

    def hits(self):
        shown = succeed(self.program, "--show-stats", "--stats-format=json").stdout
        return sum(json.loads(shown)["stats"]["cache_hits"]["counts"].values())


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(params=[Ccache, Sccache])
def cache(request, monkeypatch):
    yield (made := request.param(monkeypatch))
    if request.param is Sccache:
        run(made.program, "--stop-server")


def aged(path):
    """Caches distrust a file that has only just been written."""
    os.utime(path, (time.time() - 60,) * 2)
    return path


@pytest.mark.one_of("Ccache|Sccache")
def test_hits_and_misses(cache, own_code):
    aged(write("main.c", OVERFLOW))

    def is_hit(*flags, **variables):
        command = (cache.program, CC, "-g", *flags, "-c", "main.c", "-o", "main.o")
        before = cache.hits()
        succeed(*command, **variables)
        return cache.hits() > before

    assert [is_hit(), is_hit()] == [False, True]
    succeed(CC, "main.o")
    assert_overflows("./a.out")
    for flag in ("--mode=address+ubsan", "--strict"):
        assert [is_hit(flag), is_hit(flag)] == [False, True]
    for rule in ("fun:other", "fun:main"):
        listed = {"REDZONE_IGNORELIST": aged(write("ignore.txt", rule))}
        assert [is_hit(**listed), is_hit(**listed)] == [False, True]
    for rule in ("fun:other", "fun:main"):
        flag = f"-fsanitize-ignorelist={aged(write('ignore.txt', rule))}"
        assert [is_hit(flag), is_hit(flag)] == [False, True]
    assert [is_hit(REDZONE_DEBUG="plain"), is_hit()] == [False, True]
    if other := shutil.which("clang-19"):
        assert is_hit(REDZONE_CLANG=other) == (find_toolchain().version == 19)
    change(own_code)
    assert [is_hit(), is_hit()] == [False, True]


def test_list_in_the_environment_holds_only_while_it_is_set(cache):
    aged(write("main.c", OVERFLOW))
    listed = {"REDZONE_IGNORELIST": aged(write("ignore.txt", "fun:main"))}
    for variables in (listed, {}, listed, {}):
        succeed(cache.program, CC, "-c", "main.c", "-o", "main.o", **variables)
        succeed(CC, "main.o")
        assert (run("./a.out").returncode == 0) == bool(variables)
    assert cache.hits() == 2


@pytest.mark.full
def test_cmake_module_sets_the_cache_up(cache, own_code):
    shutil.copytree(ROOT / "examples" / "builds", "project")
    for source in Path("project").glob("*.c"):
        aged(source)
    folder = succeed(REDZONE, "--cmake-dir").stdout.strip()
    settings = f"-Dredzone_DIR={folder}", f"-DCMAKE_C_COMPILER_LAUNCHER={cache.program}"
    succeed("cmake", "-S", "project", "-B", "build", *settings, f"-DREDZONE_C_COMPILER={CC}")

    def is_hit(**variables):
        before = cache.hits()
        succeed("cmake", "--build", "build", "--clean-first", "--target", "greet", **variables)
        return cache.hits() > before

    assert [is_hit(), is_hit()] == [False, True]
    assert not is_hit(REDZONE_IGNORELIST=write("ignore.txt", "fun:other"))
    change(own_code)
    assert [is_hit(), is_hit()] == [False, True]
    succeed("cmake", "--build", "build")
    assert_overflows("build/main")


def test_ccache_shares_objects_through_remote_storage(monkeypatch):
    cache = Ccache(monkeypatch)
    remote = {"CCACHE_REMOTE_STORAGE": f"file:{Path('remote').absolute()}"}
    aged(write("main.c", OVERFLOW))
    for machine in ("first", "second"):
        monkeypatch.setenv("CCACHE_DIR", str(Path(machine).absolute()))
        succeed(cache.program, CC, "-g", "-c", "main.c", **remote)
    assert cache.hits() == 1


def test_distcc():
    port = free_port()
    command = [need("distccd"), "--daemon", "--no-detach", "--log-stderr", "--enable-tcp-insecure"]
    command += ["--listen=127.0.0.1", "--allow=127.0.0.1", f"--port={port}", "--no-fork"]
    command += ["--log-level=info"]  # which says when it listens
    # As root it would switch to a user who cannot read this installation.
    is_root = os.geteuid() == 0
    launcher = ["unshare", "--user", "--map-user=1"] * is_root
    if is_root and run(*launcher, "true").returncode:
        pytest.skip("user namespaces are not allowed")
    with subprocess.Popen([*launcher, *command], stderr=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stderr if "listening on" in line)
            hosts = {"DISTCC_HOSTS": f"127.0.0.1:{port}", "DISTCC_FALLBACK": 0}
            source = write("main.c", OVERFLOW)
            succeed("distcc", CC, "-g", "-c", source, DISTCC_DIR=Path.cwd(), **hosts)
        finally:
            server.terminate()
    succeed(CC, "main.o")
    assert assert_overflows("./a.out")["location"]["line"] == 4


def test_preprocessed_output_is_signed_only_where_that_is_harmless():
    signature = succeed(CC, "--version").stdout.splitlines()[-1]
    assert succeed(CC, "-E", write("a.c", "int a;")).stdout.endswith(f"/* {signature} */\n")
    assert succeed(CC, "-E", "-P", "-", stdin="__SIZEOF_INT__").stdout.strip() == "4"
    assert succeed(CC, "-E", "-P", "-xc", write("a.lds", "X")).stdout.strip() == "X"
    assert succeed(CC, "-MM", "a.c").stdout == "a.o: a.c\n"
