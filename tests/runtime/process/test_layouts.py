"""Every mode works wherever the kernel puts the libraries."""

import resource

import pytest
from support import REDZONE, assert_clean, build, run, succeed, write

from redzone.modes import MODES
from redzone.toolchain.find import find_toolchain
from redzone.toolchain.machines import host

UNLIMITED = ("sh", "-c", 'ulimit -s unlimited && exec "$@"', "sh")

# It uses more stack than the usual limit allows, and prints what a restart might have changed.
PROGRAM = """
    #define _GNU_SOURCE
    #include <pthread.h>
    #include <stdio.h>
    #include <sys/prctl.h>
    #include <sys/resource.h>
    static int descend(int depth) {
      volatile char page[4096];
      page[0] = 1;
      return depth ? descend(depth - 1) + page[0] : 0;
    }
    static void *print_stack_size(void *unused) {
      pthread_attr_t attributes;
      size_t size;
      pthread_getattr_np(pthread_self(), &attributes);
      pthread_attr_getstacksize(&attributes, &size);
      pthread_attr_destroy(&attributes);
      printf("%zu MiB\\n", size >> 20);
      return unused;
    }
    int main(int count, char **words) {
      struct rlimit limit;
      char name[16];
      pthread_t thread;
      getrlimit(RLIMIT_STACK, &limit);
      prctl(PR_GET_NAME, name);
      printf("%s %s %ld %d ", name, words[1], (long)limit.rlim_cur, descend(count > 2 ? 5000 : 1));
      pthread_create(&thread, NULL, print_stack_size, NULL);
      pthread_join(thread, NULL);
    }
"""


def require(mode):
    if host() not in MODES[mode].machines or find_toolchain().version < MODES[mode].oldest_clang:
        pytest.skip("the mode is not available here")
    if resource.getrlimit(resource.RLIMIT_STACK)[1] != resource.RLIM_INFINITY:
        pytest.skip("the stack has a hard limit")


@pytest.mark.parametrize("mode", ["address", "race", "tag", "type", "realtime", "guard"])
def test_program_runs_as_it_does_unchecked(mode):
    require(mode)
    succeed("gcc", "-pthread", write("plain/main.c", PROGRAM), "-o", "plain/main")
    program = build(PROGRAM, f"--mode={mode}", "-pthread")
    layouts = [(UNLIMITED, ["two words", "deep"])]
    if run("setarch", "-L", "true").returncode == 0:
        layouts.append((("setarch", "-L"), ["shallow"]))
    for launcher, words in layouts:
        expected = succeed(*launcher, "plain/main", *words).stdout
        assert assert_clean(*launcher, program, *words).stdout == expected


def test_restarted_program_is_still_checked():
    require("type")
    text = "int main(void) { volatile float real = 1; return *(volatile int *)&real & 0; }"
    assert "float" in run(*UNLIMITED, build(text, "--mode=type")).stderr


def test_script_with_a_preloaded_runtime():
    require("type")
    write("script", '#!/bin/sh\necho "$@" "$(ulimit -s)"\n').chmod(0o755)
    done = assert_clean(*UNLIMITED, REDZONE, "exec", "--mode=type", "--", "./script", "word")
    assert done.stdout == "word unlimited\n"
