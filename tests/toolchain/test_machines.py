"""Older C libraries, kernels and processors, and newer hardening."""

import re
from pathlib import Path

import pytest
from support import (
    CC,
    CLANG,
    REDZONE,
    assert_clean,
    assert_refused,
    build,
    need,
    run,
    succeed,
    write,
)

from redzone.modes import X86_64, mode_named
from redzone.toolchain.find import find_toolchain
from redzone.toolchain.install import install
from redzone.toolchain.machines import host
from redzone.toolchain.runtime import preloadable

on_x86_64 = pytest.mark.skipif(host() != X86_64, reason="it is about x86-64")

# Threads, the loader, stat and a fork. Valid only when it is given an argument.
BUSY = """
    #include <dlfcn.h>
    #include <pthread.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/stat.h>
    #include <sys/wait.h>
    #include <unistd.h>
    static void *work(void *text) { return strdup(text); }
    int main(int count, char **words) {
      pthread_t thread;
      struct stat status;
      void *copy;
      pthread_create(&thread, 0, work, "text");
      pthread_join(thread, &copy);
      if (stat(".", &status) || !dlopen("libm.so.6", RTLD_NOW) || !fork())
        _exit(3);
      wait(0);
      free(copy);
      return count > 1 ? 0 : *(volatile char *)copy;
    }
"""
SAMPLE_ALL = {"REDZONE_OPTIONS": "sample_rate=1"}


@pytest.fixture
def old_glibc(monkeypatch):
    """Its sysroot, and the flags that build a program which also runs with it."""
    folder = install("test-glibc-2.28", "glibc 2.28", ["sysroot_linux-64 2.28.*"])
    root = folder / "x86_64-conda-linux-gnu" / "sysroot"
    # This machine's libgcc needs a newer glibc.
    libgcc = install("test-libgcc", "a portable libgcc", ["libgcc"]) / "lib"
    monkeypatch.setenv("LIBRARY_PATH", str(libgcc))
    return root, [
        f"--sysroot={root}",
        f"-Wl,--disable-new-dtags,-rpath={root}/lib64:{libgcc}",
        f"-Wl,--dynamic-linker={root}/lib64/ld-linux-x86-64.so.2",
        "-pthread",
        "-ldl",
    ]


@on_x86_64
@pytest.mark.full
@pytest.mark.parametrize("mode", ["address", "leak", "race", "tag", "guard", "realtime", "type"])
@pytest.mark.thinned(4)
def test_program_runs_on_the_oldest_glibc(old_glibc, mode):
    program = build(BUSY, f"--mode={mode}", *old_glibc[1])
    assert_clean(program, "valid", **SAMPLE_ALL)
    if mode in ("address", "tag", "guard"):
        assert "use-after-free" in run(program, **SAMPLE_ALL).stderr


@on_x86_64
@pytest.mark.full
@pytest.mark.parametrize("mode", ["address", "guard"])
@pytest.mark.thinned(2)
def test_preloaded_runtime_runs_on_the_oldest_glibc(old_glibc, mode):
    root, flags = old_glibc
    library = preloadable(find_toolchain()._replace(sysroot=str(root)), mode_named(mode))
    succeed(*CLANG, "-w", write("busy.c", BUSY), *flags, "-o", "busy")
    assert_clean("./busy", "valid", LD_PRELOAD=library, **SAMPLE_ALL)
    # This one loads nothing but libc.
    twice = write(
        "twice.c", "#include <stdlib.h>\nmain() { void *p = malloc(1); free(p); free(p); }"
    )
    succeed(*CLANG, "-w", "-std=c89", twice, *flags[:-2], "-o", "twice")
    assert "double-free" in run("./twice", LD_PRELOAD=library, **SAMPLE_ALL).stderr


def test_kernel_without_close_range():
    text = """
        #include <errno.h>
        #include <linux/filter.h>
        #include <linux/seccomp.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <sys/prctl.h>
        #include <unistd.h>
        int main(void) {
          struct sock_filter steps[] = {
              BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
              BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, 424, 0, 1), // all that came after Linux 5.0
              BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
              BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
          int ends[2];
          if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || pipe(ends) ||
              prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps}))
            return 77;
          volatile char *block = malloc(1);
          block[1] = 0;
          free((void *)block);
          close(ends[1]);
          alarm(60);
          printf("%zd", read(ends[0], ends, 1)); // it would wait if the reporter held the pipe
          fflush(stdout);
        }
    """
    done = run(build(text), REDZONE_OPTIONS="halt_on_error=0", REDZONE_FORMAT="json")
    if done.returncode == 77:
        pytest.skip("this kernel has no seccomp")
    assert (done.stdout, '"heap-buffer-overflow"' in done.stderr) == ("0", True)


@on_x86_64
def test_registers_survive_a_report_without_xsave():
    text = """
        #include <stdio.h>
        #include <stdlib.h>
        int main(int count, char **words) {
          volatile char *block = malloc(count);
          double half = count / 2.0;
          __asm__ volatile("" : "+x"(half));
          block[count] = 0;
          __asm__ volatile("" : "+x"(half));
          printf("half is %g\\n", half);
          fflush(stdout);
          _Exit(0);
        }
    """
    steps = "break main", "run", "set *(char *)&rz_has_xsave = 0", "continue"
    command = [need("gdb"), "-batch", *(f"--eval-command={step}" for step in steps)]
    done = run(*command, build(text, "-O2"), REDZONE_OPTIONS="halt_on_error=0")
    assert "heap-buffer-overflow" in done.stderr
    assert "half is 0.5" in done.stdout
    assert "No symbol" not in done.stderr


@on_x86_64
@pytest.mark.parametrize("kind", ["-pie", "-shared"])
def test_program_keeps_its_cet_marking(kind):
    text = "#include <unistd.h>\nint main(void) { return pause(); }"
    # Some distributions do not mark their start files.
    flags = "-fcf-protection", "-fPIC", kind, "-nostartfiles", "-Wl,-e,main"
    others = write("handle.c", '__attribute__((visibility("hidden"))) void *__dso_handle;')
    done = succeed(CC, *flags, "-Wl,-z,cet-report=warning", write("a.c", text), others)
    unmarked = [line for line in done.stderr.splitlines() if "nonshared" not in line]
    assert not unmarked


@on_x86_64
def test_each_entry_of_the_runtime_is_a_landing_pad():
    program = build("#include <unistd.h>\nint main(void) { return pause(); }")
    exported = {*succeed("nm", "-Dj", "--defined-only", program).stdout.split()}
    listing = succeed("objdump", "-d", "-j", "redzone_text", "-j", ".text", program).stdout
    firsts = dict(re.findall(r"<(?:__interceptor_)?(\w+)>:\n(.*)", listing))
    assert {"vfork", "__redzone_recheck"} <= firsts.keys()
    assert not [name for name in exported & firsts.keys() if "endbr64" not in firsts[name]]


OPENER = """
    #define _GNU_SOURCE
    #include <dlfcn.h>
    int main(int count, char **words) {
      return !dlopen("libplugin.so", RTLD_NOW | (count > 1 ? RTLD_DEEPBIND : 0));
    }
"""


@pytest.mark.parametrize("mode", ["address", "guard"])
def test_deep_binding_is_refused_and_the_callers_search_path_holds(mode):
    Path("lib").mkdir()
    succeed(*CLANG, "-shared", write("plugin.c", "int answer;"), "-o", "lib/libplugin.so")
    succeed(*CLANG, write("plain.c", OPENER), "-Wl,-rpath,$ORIGIN/lib", "-o", "plain")
    checked = build(OPENER, f"--mode={mode}", "-Wl,-rpath,$ORIGIN/lib")
    for command in ([checked], [REDZONE, "exec", f"--mode={mode}", "--", "./plain"]):
        assert_clean(*command)
        assert_refused(run(*command, "deep"), "libplugin.so", "RTLD_DEEPBIND", status=125)
