"""Real build systems, on the project in examples/builds."""

import re
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest
from support import (
    CC,
    CXX,
    REDZONE,
    ROOT,
    SEVERAL,
    assert_clean,
    assert_overflows,
    from_conda_forge,
    only_finding,
    run,
    succeed,
    with_reporter,
    write,
)

from redzone.toolchain.find import find_toolchain

EXAMPLE = ROOT / "examples" / "builds"


@pytest.fixture(autouse=True)
def _copy_of_example(_in_own_folder):
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)


def assert_greeting_overflows(program):
    location = assert_overflows(program)["location"]
    assert (location["function"], location["line"]) == ("greeting", 7)


def module_folder():
    return succeed(REDZONE, "--cmake-dir").stdout.strip()


def test_make():
    done = run("make", f"CC={CC}", "check")
    assert done.returncode != 0 and "at greet.c:7" in done.stderr


def test_meson():
    succeed("meson", "setup", "build", CC=CC)
    assert run("meson", "test", "-C", "build").returncode != 0
    assert_greeting_overflows("build/main")


def test_meson_with_lto():
    write("meson.build", Path("meson.build").read_text().replace("shared_lib", "static_lib"))
    succeed("meson", "setup", "build", "-Db_lto=true", CC=CC)
    succeed("meson", "compile", "-C", "build")
    assert_greeting_overflows("build/main")


def test_cmake_finds_an_archiver_for_lto():
    succeed("cmake", "-B", "build", "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON", CC=CC)
    with open("CMakeLists.txt", "a") as project:
        project.write("include(CheckIPOSupported)\ncheck_ipo_supported()\n")
    succeed("cmake", "--build", "build")
    assert b"BC\xc0\xde" in Path("build/CMakeFiles/greet.dir/greet.c.o").read_bytes()
    assert_greeting_overflows("build/main")


def test_configure_answers_as_it_does_for_gcc():
    def definitions(compiler):
        succeed("./configure", f"CC={compiler}")
        return re.search("CPPFLAGS = (.*)", Path("autoconf.mk").read_text())[1]

    succeed("autoconf")
    assert definitions("gcc") == (ours := definitions(CC))
    assert "MALLOC_WORKS" in ours and "NO_SUCH_FUNCTION" not in ours
    succeed("make", "-f", "autoconf.mk")
    assert_greeting_overflows("./main")


def test_cmake_by_compiler_and_ctest_counts_the_defects():
    write("several.c", SEVERAL)
    with open("CMakeLists.txt", "a") as project:
        project.write("add_executable(several several.c)\nadd_test(NAME several COMMAND several)\n")
    options = [
        "-DMEMORYCHECK_TYPE=AddressSanitizer",
        "-DMEMORYCHECK_SANITIZER_OPTIONS=halt_on_error=0",
    ]
    succeed("cmake", "-B", "build", *options, CC=CC)
    succeed("cmake", "--build", "build")
    summary = run("ctest", "--test-dir", "build", "-T", "memcheck").stdout
    assert re.search(r"greets \.+ +Defects: [1-9]", summary), summary
    assert re.search(r"several \.+ +Defects: 3", summary), summary
    assert "heap-use-after-free - 1" in summary and "Direct leak - 1" in summary


@pytest.mark.parametrize("shared", ["OFF", "ON"])
def test_cmake_module_checks_one_target_of_a_gcc_project(shared):
    settings = f"-Dredzone_DIR={module_folder()}", f"-DBUILD_SHARED_LIBS={shared}"
    succeed("cmake", "-B", "build", *settings, CC="gcc")
    succeed("cmake", "--build", "build")
    assert_greeting_overflows("build/main")
    assert b"redzone" not in Path("build/CMakeFiles/main.dir/main.c.o").read_bytes().replace(
        bytes(Path.cwd()), b""
    )


def test_cmake_module_options_and_indirect_users():
    write("inner/poke.cpp", "struct S { char a[2], b[2]; } s;\nvoid poke(int i) { s.a[i] = 1; }")
    write("inner/CMakeLists.txt", """
        include(redzone)
        add_library(poke OBJECT poke.cpp)
        add_library(middle STATIC $<TARGET_OBJECTS:poke>)
        add_library(my::middle ALIAS middle)
        redzone_enable(poke STRICT IGNORELIST ../ignore.txt)
    """)  # fmt: skip
    write("ignore.txt", "fun:other")
    write("user.cpp", "void poke(int); int main() { poke(2); }")
    write("CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.21)
        project(outer CXX)
        add_subdirectory(inner)
        add_executable(user user.cpp)
        target_link_libraries(user PRIVATE my::middle)
    """)  # fmt: skip
    succeed("cmake", "-B", "build", f"-DCMAKE_MODULE_PATH={module_folder()}", CXX="g++")
    succeed("cmake", "--build", "build")
    assert only_finding("build/user")["error"] == "intra-object-overflow"
    write("ignore.txt", "fun:poke")
    succeed("cmake", "--build", "build")
    assert_clean("build/user")


@pytest.mark.parametrize("compiler", [[CC], [CXX, "-x", "c++"]], ids=["c", "c++"])
def test_python_extension(compiler):
    source = Path("extension.c")
    if compiler[0] == CXX:  # libstdc++ then arrives after the runtime has started
        thrown = "try { throw std::string(99, 'x'); } catch (...) {}\n  long size"
        text = source.read_text().replace("long size", thrown)
        text = text.replace("(char *)malloc(8)", "new char[8]").replace("free(", "delete[] (")
        source.write_text(text.replace("<Python.h>", "<Python.h>\n#include <string>"))
    include = f"-I{sysconfig.get_path('include')}"
    succeed(*compiler, "-g", "-w", "-shared", "-fPIC", include, source, "-o", "extension.so")
    python = (REDZONE, "exec", "--", sys.executable, "-c")
    assert_clean(*python, "import extension, json, ssl; extension.zeros(8)")
    finding = assert_overflows(*python, "import extension; extension.zeros(9)")
    assert finding["location"]["text"].strip() == "bytes[i] = 0;"


@pytest.mark.parametrize("flags", ["-fsanitize=fuzzer", "-fsanitize=fuzzer,address,undefined"])
def test_fuzzer_finds_the_bug_and_saves_its_input(flags):
    succeed(CC, "-g", "-O1", flags, "fuzz.c", "-o", "fuzz")
    found = assert_overflows("./fuzz", "-seed=1", "-runs=5000000")
    (saved,) = Path().glob("crash-*")
    assert saved.read_bytes().startswith(b"record-name:")
    assert assert_overflows("./fuzz", saved)["fingerprint"] == found["fingerprint"]


def test_fuzzer_saves_an_input_that_leaks():
    text = Path("fuzz.c").read_text().replace("malloc(4)", "malloc(size)")
    succeed(CC, "-g", "-fsanitize=fuzzer", write("leak.c", text.replace("free(name);", "")))
    assert only_finding("./a.out", "-seed=1", "-runs=5000000")["error"] == "memory-leak"
    assert len([*Path().glob("leak-*")]) == 1


def test_minimising_a_crash_needs_no_python():
    succeed(CC, "-g", "-O1", "-fsanitize=fuzzer", "fuzz.c", "-o", "fuzz")
    program = with_reporter(Path("fuzz").absolute(), "touch started")
    crash = write("crash", "record-name:" + "x" * 12)
    run(program, "-minimize_crash=1", "-runs=2000", "-exact_artifact_path=least", crash)
    assert len(Path("least").read_bytes()) == len("record-name:12345")
    assert not Path("started").exists()


def test_afl_finds_the_bug():
    compiler = {"AFL_CC": CC, "AFL_LLVM_INSTRUMENT": "LLVMNATIVE"}
    succeed("afl-clang-fast", "-g", "-O1", "-fsanitize=fuzzer", "fuzz.c", "-o", "fuzz", **compiler)
    write("seeds/one", "record-name:a")
    anywhere = "SKIP_CPUFREQ", "I_DONT_CARE_ABOUT_MISSING_CRASHES", "NO_AFFINITY", "NO_UI"
    settings = {f"AFL_{name}": 1 for name in (*anywhere, "BENCH_UNTIL_CRASH")}
    succeed("afl-fuzz", "-s1", "-V120", "-i", "seeds", "-o", "out", "--", "./fuzz", **settings)
    assert_overflows("./fuzz", next(Path("out/default/crashes").glob("id*")))


def test_cargo_with_the_cc_crate():
    if not (crate := next(Path("/usr/share/cargo/registry").glob("cc-1*"), None)):
        pytest.skip("Debian's librust-cc-dev is not installed")
    write(".cargo/config.toml", f"""
        source.crates-io.replace-with = "debian"
        source.debian.directory = "{crate.parent}"
    """)  # fmt: skip
    write("Cargo.toml", '[package]\nname = "p"\nversion = "1.0.0"\n[build-dependencies]\ncc = "1"')
    write("build.rs", 'fn main() { cc::Build::new().file("set.c").compile("set"); }')
    write("set.c", "void set(char *bytes, long index) { bytes[index] = 1; }")
    write("src/main.rs", """
        extern "C" { fn set(bytes: *mut u8, index: usize); }
        fn main() { unsafe { set(vec![0u8; 8].as_mut_ptr(), 6 + std::env::args().count()) } }
    """)  # fmt: skip
    succeed("cargo", "build", "--offline", CC=CC, RUSTFLAGS=f"-Clinker={CC}")
    assert_clean("target/debug/p")
    assert assert_overflows("target/debug/p", "more")["location"]["function"] == "set"


def test_code_built_for_a_fuzzer_runs_without_one():
    succeed(CC, "-g", "-fsanitize=fuzzer-no-link", "main.c", "greet.c")
    assert_greeting_overflows("./a.out")


def test_coverage():
    succeed(CC, "-g", "--coverage", "-c", "main.c", "greet.c")
    succeed(CC, "--coverage", "main.o", "greet.o")
    assert "heap-buffer-overflow" in run("./a.out", REDZONE_OPTIONS="halt_on_error=0").stderr
    succeed(find_toolchain().tool("llvm-cov"), "gcov", "greet.gcda")
    assert re.search(r"\b1: +6: +strcpy", Path("greet.c.gcov").read_text())


def test_github_workflow():
    succeed(from_conda_forge("actionlint"), "github-workflow.yml")
