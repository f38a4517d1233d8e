"""Installing redzone, choosing its clang, and filling its cache."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import CC, OVERFLOW, ROOT, assert_overflows, succeed, write

from redzone.toolchain.find import find_toolchain, present_toolchain

# Says when it is half way, and goes on when its input ends.
FILL = """
import sys
from redzone.toolchain.cache import cached

def fill(scratch, final):
    (scratch / "first").touch()
    print("filling", flush=True)
    sys.stdin.read()
    (scratch / "second").touch()

print(*sorted(path.name for path in cached("entry", fill).iterdir()))
"""
PIP = (sys.executable, "-m", "pip")
OFFLINE = ("--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir")


@pytest.fixture
def start_filling(monkeypatch):
    monkeypatch.setenv("REDZONE_CACHE", "cache")
    return lambda: subprocess.Popen(
        [sys.executable, "-c", FILL], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def test_parallel_first_runs_fill_the_cache_once(start_filling):
    first = start_filling()
    assert first.stdout.readline() == "filling\n"
    second = start_filling()
    assert first.communicate()[0] == second.communicate()[0] == "first second\n"


def test_killed_first_run_is_done_again(start_filling):
    with start_filling() as killed:
        assert killed.stdout.readline() == "filling\n"
        killed.kill()
    assert start_filling().communicate()[0] == "filling\nfirst second\n"
    assert [path.name for path in Path("cache").iterdir() if path.is_dir()] == ["entry"]


def test_clang_on_the_path_is_chosen_over_an_unusable_one(tmp_path, monkeypatch):
    wanted = find_toolchain()
    write("clang", "#!/bin/sh\n").chmod(0o755)
    Path(f"clang-{wanted.version}").symlink_to(wanted.clang)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("REDZONE_CLANG", raising=False)
    assert present_toolchain() == wanted


def test_copied_program_outlives_the_cache():
    cache = Path("the cache's é").absolute()
    clang = find_toolchain().clang
    succeed(CC, "-g", write("main.c", OVERFLOW), REDZONE_CACHE=cache, REDZONE_CLANG=clang)
    shutil.rmtree(cache)
    Path("elsewhere").mkdir()
    assert assert_overflows(shutil.move("a.out", "elsewhere"))["location"]["line"] == 4


def wheel_of(checkout):
    succeed(*PIP, "wheel", *OFFLINE, checkout)
    return next(Path().glob("*-py3-none-any.whl"))


def repository_of(checkout):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    for step in ("init", "add .", "commit --no-gpg-sign -m All"):
        succeed("git", "-C", checkout, *identity, *step.split())
    return f"git+{checkout.as_uri()}"


@pytest.mark.parametrize("package", [wheel_of, repository_of])
@pytest.mark.one_of(r"\w+_of")
def test_installed_package_runs_without_the_checkout(package, tmp_path, tmp_path_factory):
    # The same files in the same place share a runtime. A package that lacked one would not.
    checkout, shared = tmp_path / "checkout", tmp_path_factory.getbasetemp() / "installed"
    site = shared / "site"
    shutil.rmtree(site, ignore_errors=True)
    shutil.copytree(ROOT / "src", checkout / "src")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, checkout)
    succeed(*PIP, "install", *OFFLINE, "--target", site, package(checkout))
    shutil.rmtree(checkout)

    variables = {"PYTHONPATH": site, "REDZONE_CACHE": shared / "cache"}
    variables["REDZONE_CLANG"] = find_toolchain().clang
    source = write("main.c", OVERFLOW)
    assert str(site) in succeed(site / "bin/redzone-cc", "-###", source, **variables).stderr
    finding = assert_overflows(site / "bin/redzone", "run", source, **variables)
    assert finding["location"]["line"] == 4
