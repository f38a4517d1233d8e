"""redzone-cc compiles whatever clang does, and says what clang would."""

import os
from pathlib import Path

import pytest
from support import (
    CC,
    CLANG,
    CXX,
    OVERFLOW,
    assert_clean,
    assert_overflows,
    build,
    run,
    succeed,
    write,
)


@pytest.fixture(autouse=True)
def _source(_in_own_folder):
    write("main.c", OVERFLOW)


def link_and_overflow(*inputs):
    assert_clean(CC, *inputs, "-o", "program")
    return assert_overflows("./program")


@pytest.mark.parametrize(
    "flags",
    [
        "-O0", "-O1", "-O2", "-O3", "-Os", "-Oz", "-Og", "-O2 -flto", "-O2 -flto=thin",
        "-gdwarf-4 -save-temps", "-O2 -gdwarf-4 -save-temps=obj", "-gsplit-dwarf",
        "-fsanitize=address",
        "-fno-pie -no-pie", "-ffunction-sections -fdata-sections -Wl,--gc-sections",
        "-fuse-ld=lld", "-fuse-ld=gold", "-static-libgcc", "-pipe -pthread", "-rdynamic",
        "-O2 -D_FORTIFY_SOURCE=2 -fstack-protector-all", "-fvisibility=hidden", "--mode=address",
        "--strict", "-fno-integrated-as", "-fsanitize=address -shared-libasan",
        "-fsanitize=address -fsanitize-recover=address", "-fsanitize=address,leak",
        "-fsanitize=address,undefined -fsanitize-trap=undefined",
    ],
)  # fmt: skip
@pytest.mark.one_in(3)
def test_flags_keep_the_checks(flags):
    assert link_and_overflow("-g", "main.c", *flags.split())["location"]["line"] == 4
    assert_clean("./program", "valid")


@pytest.mark.parametrize(
    ("flags", "output"),
    [
        ("-c", "main.o"),
        ("-S", "main.s"),
        ("-E -o main.i", "main.i"),
        ("-c -emit-llvm", "main.bc"),
        ("-S -emit-llvm", "main.ll"),
        ("-c -flto", "main.o"),
        ("-r -o part.o", "part.o"),
    ],
)
def test_each_stage_can_be_finished_later(flags, output):
    assert_clean(CC, "-Werror", "main.c", *flags.split())
    link_and_overflow(output, *["-flto"] * ("lto" in flags))


def test_standard_input_and_output():
    assembly = succeed(CC, "-x", "c", "-", "-S", "-o", "-", stdin=OVERFLOW).stdout
    succeed(CC, "-x", "assembler", "-", stdin=assembly)
    assert_overflows("./a.out")


def test_output_may_be_discarded():
    assert_clean(CC, "-c", "main.c", "-o", os.devnull)
    assert_clean(CC, "main.c", "-o", os.devnull)


def test_several_sources_and_assembly():
    write("one.S", '#define NAME one\n.globl NAME\nNAME: ret\n.section .note.GNU-stack,""\n')
    write("two.txt", "void one(void); void two(void) { one(); }")
    assert_clean(CC, "-c", "main.c", "one.S", "-x", "c", "two.txt")
    link_and_overflow("main.o", "one.o", "two.o")


@pytest.mark.parametrize("flags", ["-MMD -c", "-MD -MP -MF main.d -MT goal -c", "-MM -o main.d"])
def test_dependency_files_are_clangs(flags):
    write("main.c", '#include "own.h"\n')
    write("own.h", "int x;")
    succeed(*CLANG, "main.c", *flags.split())
    expected = Path("main.d").read_text()
    Path("main.d").unlink()
    succeed(CC, "main.c", *flags.split())
    assert Path("main.d").read_text() == expected


@pytest.mark.parametrize("ours", ["", "--mode=address"])
def test_response_files(ours):
    write("with space.c", OVERFLOW)
    write("inner", f'{ours} "with space.c"\r\n')
    write("outer", "-g @inner")
    assert link_and_overflow("@outer")["location"]["file"].endswith("with space.c")


def test_response_file_that_names_itself():
    done = run(CC, f"@{write('loop', '@loop').name}")
    assert done.returncode == 1
    assert "recursive" in done.stderr


def test_response_file_longer_than_a_command_line():
    succeed(CC, "-c", "main.c")
    write("flags", f"main.o {' '.join(f'-L/{n:03000}' for n in range(800))}")
    link_and_overflow("@flags")


def test_precompiled_header():
    write("all.h", "static inline void poke(volatile char *block) { block[1] = 0; }")
    write("main.c", "void *malloc(unsigned long); int main(void) { poke(malloc(1)); }")
    assert_clean(CC, "-g", "-x", "c-header", "all.h", "-o", "all.pch")
    finding = link_and_overflow("-g", "-include-pch", "all.pch", "main.c")
    assert finding["location"]["function"] == "poke"


def test_cxx_module():
    write("poke.cppm", "export module poke; export void poke(char *block) { block[1] = 0; }")
    write("main.cpp", "import poke; int main() { poke(new char[1]); }")
    succeed(CXX, "-std=c++20", "--precompile", "poke.cppm")
    succeed(CXX, "-std=c++20", "-fprebuilt-module-path=.", "poke.pcm", "main.cpp")
    assert_overflows("./a.out")


def test_coverage_is_still_recorded():
    succeed(CC, "--coverage", "-c", "main.c")
    link_and_overflow("--coverage", "main.o")
    assert_clean("./program", "valid")
    assert Path("main.gcno").exists() and Path("main.gcda").exists()


def test_split_debug_information_is_written():
    succeed(CC, "-g", "-gsplit-dwarf", "-c", "main.c")
    assert b"block" in Path("main.dwo").read_bytes()


def test_code_can_tell_that_it_is_checked():
    text = "#include <redzone_rt.h>\nREDZONE_NO_INSTRUMENT int main(void) { return %s; }"
    assert run(build(text % "__has_feature(address_sanitizer)")).returncode == 1


@pytest.mark.parametrize("flags", ["-O0", "-save-temps"])
def test_checks_can_be_turned_off_for_one_function(flags):
    exempt = OVERFLOW.replace("int main", '__attribute__((no_sanitize("address"))) int main')
    assert_clean(build(exempt, flags))


def test_checks_can_be_turned_off_for_one_file():
    succeed(CC, "-fno-sanitize=address", "-c", "main.c")
    succeed(CC, "main.o")
    assert_clean("./a.out")


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("int f(void) { int unused; return 0; }", "-Wall -c"),
        ("int f(void) { int unused; return 0; }", "-Wall -Werror -c"),
        ("int f(void) { return missing; }", "-c"),
        ("int f(void) { return missing; }", "-fsyntax-only"),
        ("#error stop", "-E"),
        ('void f(void) { __asm__("nonsense"); }', "-c"),
        ('__attribute__((error("no"))) void g(void); void f(void) { g(); }', "-O2 -c"),
        ("int x;", "-c -lm"),
        ("int x;", "-c -lm -Werror"),
        ("int x;", "-c --no-such-flag"),
        ("int x;", "-c -Wno-such-warning"),
        ("int x;", "-c missing.c"),
        ("int x;", "-c -o missing/x.o"),
    ],
)
def test_diagnostics_and_status_are_clangs(text, flags):
    write("main.c", text)
    outcomes = []
    for compiler in (CLANG, [CC]):
        done = run(*compiler, "main.c", *flags.split())
        outcomes.append((done.returncode, done.stderr, sorted(os.listdir())))
        Path("main.o").unlink(missing_ok=True)
    assert outcomes[1] == outcomes[0]


def test_an_error_does_not_stop_the_other_sources():
    write("bad.c", "?")
    assert run(CC, "-c", "bad.c", "main.c").returncode == 1
    assert sorted(os.listdir()) == ["bad.c", "main.c", "main.o"]


def test_failed_link_leaves_no_output():
    write("main.c", "void absent(void); int main(void) { absent(); }")
    done = run(CC, "main.c")
    assert (done.returncode, os.listdir()) == (1, ["main.c"])
    assert "absent" in done.stderr


@pytest.mark.parametrize(
    "probe", ["-dumpversion", "-dumpmachine", "-print-search-dirs", "-print-prog-name=ld", "-v", ""]
)
def test_probes_get_clangs_answers(probe):
    ours, theirs = run(CC, *probe.split()), run(*CLANG, *probe.split())
    assert (ours.returncode, ours.stdout) == (theirs.returncode, theirs.stdout)
    assert ours.stderr == theirs.stderr


def test_version_is_clangs_and_then_ours():
    ours, theirs = (succeed(*compiler, "--version").stdout for compiler in ([CC], CLANG))
    assert ours.startswith(theirs + "redzone ")


def test_verbose_shows_search_paths_and_the_link():
    shown = succeed(CC, "-v", "main.c").stderr
    assert shown.count("#include <...> search starts here") == 1
    assert "--eh-frame-hdr" in shown


@pytest.mark.parametrize("flags", ["-O0 -g", "-O2 -g", "-O2 --strict", "-O2 -flto=thin"])
def test_same_input_gives_the_same_object(flags):
    objects = set()
    for seed in (1, 2):
        succeed(CC, *flags.split(), "-c", "main.c", PYTHONHASHSEED=seed)
        objects.add(Path("main.o").read_bytes())
    assert len(objects) == 1


def test_cmake_detects_and_uses_the_compilers():
    write("empty.cpp", "int unused;")
    write(
        "CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.16)
        project(checked C CXX)
        add_library(empty SHARED empty.cpp)
        add_executable(program main.c)
        target_link_libraries(program empty)
        """,
    )
    assert succeed("cmake", "-B", "out", CC=CC, CXX=CXX).stdout.count("is Clang") == 2
    succeed("cmake", "--build", "out")
    assert_overflows("out/program")
