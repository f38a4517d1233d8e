"""No name links and then turns out to be null."""

import re
from pathlib import Path

import pytest
from support import CC, CLANG, assert_clean, build, run, succeed, write

from redzone.instrument.interface import interface_of
from redzone.instrument.runtime import MAY_BE_OURS
from redzone.modes import MODES
from redzone.toolchain import runtime
from redzone.toolchain.find import find_toolchain
from redzone.toolchain.install import install
from redzone.toolchain.machines import host
from redzone.toolchain.unit import write_unit

each_mode = pytest.mark.parametrize(
    "mode",
    [
        pytest.param(mode, id=mode.name)
        for mode in MODES.values()
        if mode.has_pass
        and mode.name == mode.runtime
        and host() in mode.machines
        and find_toolchain().version >= mode.oldest_clang
    ],
)


def symbols(*arguments):
    listing = succeed("nm", "--format=posix", *arguments).stdout
    return set(re.findall(r"^([\w.]+)\S* \w", listing, re.MULTILINE))


@each_mode
def test_runtime_defines_every_name_that_is_made_weak(mode):
    object_, _ = runtime.program_inputs(find_toolchain(), mode)
    assert interface_of(mode) - symbols("--defined-only", "--extern-only", object_) == set()
    assert [name for name in interface_of(mode) if not MAY_BE_OURS.match(name)] == []


def test_race_mode_has_all_that_tsans_headers_declare():
    source = "#include <sanitizer/tsan_interface.h>\n#include <sanitizer/tsan_interface_atomic.h>"
    declared = set(re.findall(r"(__tsan_\w+)\(", succeed(CC, "-E", "-", stdin=source).stdout))
    hooks = {name for name in declared if name.startswith(("__tsan_on_", "__tsan_default_"))}
    assert "__tsan_acquire" in declared
    assert declared - hooks - interface_of(MODES["race"]) == set()


def test_address_mode_has_all_that_asans_headers_declare():
    headers = "asan_interface lsan_interface allocator_interface common_interface_defs"
    headers += " linux_syscall_hooks coverage_interface"
    source = "".join(f"#include <sanitizer/{name}.h>\n" for name in headers.split())
    text = succeed(CC, "-E", "-", stdin=source).stdout
    declared = set(re.findall(r"(__(?:asan|lsan|sanitizer)_\w+)\(", text))
    assert {"__asan_describe_address", "__sanitizer_syscall_pre_impl_read"} <= declared
    # The runtime calls those that the program may define. One has a default, for breakpoints.
    object_, _ = runtime.program_inputs(find_toolchain(), MODES["address"])
    hooks = symbols("--undefined-only", object_) | {"__asan_on_error"}
    assert declared - hooks - interface_of(MODES["address"]) == {"__asan_get_shadow_mapping"}


@each_mode
def test_name_that_the_runtime_lacks_fails_the_link(mode):
    names = [
        "__tsan_java_init", "__lsan_no_such", "__asan_poison_stack_memory", "__hwasan_handle_other",
        "__sanitizer_cov_trace_other", "__ubsan_handle_cfi_bad_type", "__rtsan_enable_other",
    ]  # fmt: skip
    calls = "".join(f"void {name}(void); {name}();" for name in names)
    done = run(CC, f"--mode={mode.name}", write("main.c", f"int main(void) {{ {calls} }}"))
    assert done.returncode == 1
    assert [name for name in names if name not in done.stderr] == []


@pytest.mark.parametrize(
    "flag",
    [
        "-fsanitize=fuzzer-no-link",
        "-fsanitize-coverage=trace-pc-guard",
        "-fsanitize-coverage=inline-bool-flag,pc-table,control-flow,trace-loads,trace-stores",
    ],
)
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_coverage_links_and_runs(flag, level):
    assert_clean(build("int main(int count, char **words) { return count > 5; }", level, flag))


def test_fuzzer_without_optimisation():
    text = "int LLVMFuzzerTestOneInput(const char *data, long size) { return 0; }"
    succeed(build(text, "-O0", "-fsanitize=fuzzer"), "-runs=10")


@each_mode
def test_checks_that_are_all_in_dead_code(mode):
    text = """
        int shared;
        void keep(int *local) {}
        int main(void) {
          return 0;
        never:
          return shared++;
        }
    """
    assert_clean(build(text, "-O0", f"--mode={mode.name}"))


@each_mode
@pytest.mark.full
def test_oldest_glibc_has_every_function_that_we_hide(mode):
    if host() != "x86_64":
        pytest.skip("the C library to compare with is for x86-64")
    folder = install("test-glibc-2.28", "glibc 2.28", ["sysroot_linux-64 2.28.*"])
    root = folder / "x86_64-conda-linux-gnu" / "sysroot"
    whole = write_unit(mode, host(), Path.cwd())
    flags = runtime.language_flags(mode, ["python", "-I", "script"])
    text = succeed(*CLANG, f"--sysroot={root}", *flags, "-I.", "-E", whole).stdout
    # The C++ library's are optional.
    hidden = set(re.findall(r"static struct rz_real rz_real_(?!_Z)(\w+) =", text))
    libraries = [root / "lib64" / name for name in ("libc.so.6", "libpthread.so.0", "librt.so.1")]
    libraries.append(root / "lib64" / "libdl.so.2")
    libraries.append(Path(succeed("gcc", "-print-file-name=libgcc_s.so.1").stdout.strip()))
    assert "pthread_create" in hidden
    assert hidden - symbols("--dynamic", "--defined-only", *libraries) == set()
