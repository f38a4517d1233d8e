"""The runtime replaces libc's functions, and hides nobody's own of the same name."""

import re

import pytest
from support import CC, CLANG, REDZONE, assert_clean, build, only_finding, run, succeed, write

from redzone.toolchain.machines import host

# None has libc's meaning, and the last two are variables.
OWN = """
    double getline(double x) { return x + 1; }
    double error(double x) { return x + 1; }
    double crypt(double x) { return x + 1; }
    double glob(double x) { return x + 1; }
    double send(double x) { return x + 1; }
    double sleep(double x) { return x + 1; }
    double backtrace(double x) { return x + 1; }
    int getcontext(char *byte) { return *byte; }
    double times = 1, index = 2;
"""
USER = """
    double getline(double), error(double), crypt(double), glob(double), send(double);
    double sleep(double), backtrace(double);
    extern double times, index;
    int uname(void *), getcontext(char *);
    char zero;
    void *malloc(unsigned long);
    int main(int count, char **words) {
      getcontext(&zero);
      if (count > 1)
        uname(malloc(9));
      return getline(error(crypt(glob(send(sleep(backtrace(times + index))))))) != 10;
    }
"""
PLAIN = ("-w", "-fno-builtin")
HERE = ("-L.", "-Wl,-rpath,$ORIGIN")


@pytest.mark.parametrize(
    "flags", ["own.c", "libown.a", "-lown", "-fuse-ld=lld -lown", "-fuse-ld=lld -flto own.c"]
)
def test_own_definitions_win_and_the_rest_stay_checked(flags):
    succeed("gcc", *PLAIN, "-fPIC", "-c", write("own.c", OWN))
    succeed("ar", "rcs", "libown.a", "own.o")
    succeed("gcc", "-shared", "own.o", "-o", "libown.so")
    program = build(USER, *PLAIN, *HERE, *flags.split())
    assert_clean(program)
    assert only_finding(program, "overflow")["via"] == "uname"


def test_preloaded_runtime_leaves_a_librarys_definitions():
    succeed("gcc", *PLAIN, "-shared", "-fPIC", write("own.c", OWN), "-o", "libown.so")
    succeed("gcc", *PLAIN, write("main.c", USER), *HERE, "-lown")
    assert_clean(REDZONE, "exec", "--", "./a.out")
    assert only_finding(REDZONE, "exec", "--", "./a.out", "overflow")["via"] == "uname"


def test_call_that_a_library_wraps_still_orders_threads():
    wrapper = """
        #include <dlfcn.h>
        long write(int fd, const void *from, long size) {
          return ((long (*)(int, const void *, long))dlsym(RTLD_NEXT, "write"))(fd, from, size);
        }
    """
    succeed("gcc", "-D_GNU_SOURCE", "-shared", "-fPIC", write("w.c", wrapper), "-o", "libwrap.so")
    text = """
        #include <pthread.h>
        #include <unistd.h>
        int ends[2], shared;
        void *sender(void *unused) { shared = 1; write(ends[1], "", 1); return 0; }
        int main(void) {
          pthread_t thread;
          char byte;
          pipe(ends);
          pthread_create(&thread, 0, sender, 0);
          read(ends[0], &byte, 1);
          shared = 2;
          pthread_join(thread, 0);
        }
    """
    assert_clean(build(text, "-w", "--mode=race", *HERE, "-lwrap"))


def test_configure_finds_only_what_libc_has():
    names = [
        "strlcpy", "__isoc23_strtol", "__xstat", "xdr_int", "crypt_r", "__b64_ntop",
        "pthread_mutexattr_getrobust_np", "arc4random_buf", "getline", "glob",
    ]  # fmt: skip
    calls = "".join(f"char {name}(); {name}();" for name in names)
    source = write("conftest.c", f"int main(void) {{ {calls} }}")

    def missing(*compiler):
        complaints = run(*compiler, *PLAIN, source).stderr
        return {name for name in names if re.search(rf"undefined.*\W{name}\b", complaints)}

    assert "crypt_r" in missing(*CLANG)
    assert missing(CC) == missing(*CLANG)


@pytest.mark.skipif(host() != "x86_64", reason="it names a version of that processor's")
@pytest.mark.parametrize("linker", ["-fuse-ld=bfd", "-fuse-ld=lld"])
def test_library_that_was_built_for_an_old_glibc(linker):
    old = """
        __asm__(".symver __xstat, __xstat@GLIBC_2.2.5");
        int __xstat(int, const char *, void *);
        int look(void *to) { return __xstat(1, ".", to); }
    """
    succeed("gcc", "-shared", "-fPIC", write("old.c", old), "-o", "libold.so")
    text = """
        #include <dlfcn.h>
        #include <sys/stat.h>
        char room[sizeof(struct stat)];
        int main(int count, char **words) {
          int (*look)(void *) = dlsym(dlopen("./libold.so", RTLD_NOW), "look");
          return look(room + count - 1);
        }
    """
    program = build(text, linker)
    assert_clean(program)
    assert only_finding(program, "overflow")["via"] == "xstat"
