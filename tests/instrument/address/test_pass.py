"""Each optimisation of the checks takes effect. corpus/optimiser has bugs that they must keep."""

import re

import pytest
from support import CC, assert_clean, build, only_finding, succeed, write

PRELUDE = """
struct item { long a, b, c; struct item *next; };
void opaque(void), escape(void *);
static long table[256];
long exported[256];
extern int elsewhere;
void fill(long n) { table[n] = n; }
__attribute__((noinline)) static long twice(long n) { return table[0] += 2 * n; }
__attribute__((noinline)) static void get(long *out) { *out = table[1]; }
"""

# What each kind of check, and a frame, leaves in the IR.
SIGNS = {
    "shadow": r"cmpb \$3, \d+\(%r11\)",
    "shared": r"cmpb \$3, \$\{4:b\}",
    "range": r"addq \$4, %r11",
    "bounds": r"cmpq \$4, \$3",
    "frame": r"call .*@__redzone_enter\(",
}

CASES = {
    "fields are merged": ("return p->a + p->b * p->c;", {"shadow": 1}),
    "also past a branch": ("if (p->a) table[n & 9] = 1; return p->c;", {"shadow": 1}),
    "a repeat is dropped": ("p->a = 1; twice(n); return *(volatile long *)&p->a;", {"shadow": 1}),
    "a call that may free ends that": ("p->a = 1; opaque(); return p->a;", {"shadow": 2}),
    "an uncertain field shares the shadow": ("return p->a ? p->c : n;", {"shared": 2}),
    "a counted loop is checked at both ends": (
        "for (long i = 0; i < n; i++) q[i] *= 3; return 0;", {"range": 1, "shadow": 1}
    ),
    "a volatile store may let another thread free": (
        "for (long i = 0; i < n; i++) *(volatile long *)exported = q[i]; return 0;", {"shadow": 1}
    ),
    "one that may stop": ("long i = 0; while (i < n && q[i]) i++; return i;", {"shadow": 1}),
    "a proved index needs nothing": ("return table[(unsigned char)n];", {}),
    "another is compared with the size": ("return table[n];", {"bounds": 1}),
    "one that others may poison has both": ("return exported[n];", {"bounds": 1, "shadow": 1}),
    "but not at a fixed offset": ("return exported[3];", {}),
    "a declaration is not trusted": ("return elsewhere;", {"shadow": 1}),
    "a private local has no frame": ("volatile long x[4]; x[n] = 1; return x[0];", {"bounds": 1}),
    "nor has a result parameter": ("long x; get(&x); return x;", {}),
    "one that escapes has": ("long x = n; escape(&x); return x;", {"frame": 1}),
}  # fmt: skip


def checks_in(body):
    source = write("f.c", PRELUDE + f"long f(struct item *p, long *q, long n) {{ {body} }}")
    flags = ("-O2", "-w", "-fno-unroll-loops", "-fno-vectorize", "-fno-slp-vectorize")
    ir = succeed(CC, *flags, "-S", "-emit-llvm", source, "-o", "-").stdout
    function = re.search(r"^define [^\n]*@f\(.*?^}", ir, re.MULTILINE | re.DOTALL)[0]
    return {kind: n for kind, sign in SIGNS.items() if (n := len(re.findall(sign, function)))}


@pytest.mark.parametrize("name", CASES)
def test_checks_left(name):
    body, expected = CASES[name]
    assert checks_in(body) == expected


SHARED_SHADOW = """
    #include <stdlib.h>
    struct item { long flag, b, c; };
    __attribute__((noinline)) long read_if(struct item *p, int frees) {
      if (!p->flag) return 0;
      if (frees) free(p);
      return p->c;
    }
    int main(int argc, char **argv) {
      struct item *volatile p = malloc(atoi(argv[1]));
      p->flag = atoi(argv[2]);
      volatile long sink = read_if(p, argc > 3);
      free(p);
    }
"""


def test_a_shared_shadow_blames_only_what_runs():
    program = build(SHARED_SHADOW.replace("if (frees) free(p);", ""), "-O2")
    assert_clean(program, 8, 0)
    finding = only_finding(program, 23, 1)
    assert (finding["error"], finding["location"]["line"]) == ("heap-buffer-overflow", 6)


def test_a_shared_shadow_does_not_outlive_a_free():
    finding = only_finding(build(SHARED_SHADOW, "-O2"), 24, 1, "free")
    assert (finding["error"], finding["location"]["line"]) == ("use-after-free", 6)


@pytest.mark.parametrize(
    "callee",
    [
        "out[1] = 0;",
        "out[n] = 0;",
        "memset(out, 0, 8 + n);",
        "if (n) put(out + 1, 0); else *out = 0;",
    ],
)
def test_a_callee_that_can_overflow_a_local_keeps_its_red_zones(callee):
    text = f"""
        #include <string.h>
        __attribute__((noinline)) static void put(long *out, int n) {{ {callee} }}
        int main(int argc, char **argv) {{ long x = 1; put(&x, argc); return x; }}
    """
    assert only_finding(build(text, "-O0"))["error"] == "stack-buffer-overflow"


def test_a_check_preserves_every_register_when_the_program_goes_on():
    text = """
        #include <stdio.h>
        #include <stdlib.h>
        __attribute__((noinline))
        double mix(char *p, long a, long b, long c, long d, double x, double y) {
          *(volatile char *)p;
          return a + 2 * b + 3 * c + 4 * d + x * y;
        }
        int main(void) {
          char *volatile p = malloc(1);
          printf("%g", mix(p + 1, 1, 2, 3, 4, 1.5, 4));
          free(p);
        }
    """
    done = succeed(build(text, "-O2"), REDZONE_OPTIONS="halt_on_error=0:exitcode=0")
    assert "heap-buffer-overflow" in done.stderr
    assert done.stdout == "36"


def test_strict_leaves_no_trap_in_unchecked_functions():
    text = """
        __attribute__((no_sanitize("address"))) char *at(char *p, long n) { return p + n; }
        int main(int argc, char **argv) { return !at(0, argc); }
    """
    assert_clean(build(text, "--strict"))


def test_the_check_after_a_loop_does_not_repeat_a_finding():
    text = """
        #include <stdlib.h>
        int main(int argc, char **argv) {
          char *volatile block = malloc(99), *p = block, sum = 0;
          free(block);
          for (long i = 0; i < 50 + argc; i++) sum = 3 * sum + p[i];
          return sum;
        }
    """
    finding = only_finding(build(text, "-O1"), REDZONE_OPTIONS="halt_on_error=0")
    assert finding["error"] == "use-after-free"
