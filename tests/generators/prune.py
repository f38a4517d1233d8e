"""Generate programs whose checks overlap heavily, with at most one fault in their input.

A program is a random run of accesses to a few objects, inside branches and loops. Its fault suits
the sanitizer: a short or freed block, a bad pointer or number, or bytes that were never written.
Which access meets it first is left to chance, and the stock sanitizer has the answer.

In tests/, `python -m generators.prune SANITIZER SEED` prints a program.
"""

import random
import sys

PRELUDE = """\
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct item { char c; short h; int x; long y; int v[4]; char tag[12]; int w; struct item *next; };
#define NOINLINE __attribute__((noinline))
#define HIDE(x) ({ __auto_type x_ = (x); __asm__ volatile("" : "+r"(x_)); x_; })
static void *volatile doomed;
static volatile int countdown;
NOINLINE static void opaque(void) { if (!--countdown) free(doomed); }
NOINLINE static unsigned harmless(unsigned n) { return n * 3 + 1; }
NOINLINE static void *block(size_t size, size_t gap, size_t gap_size) {
  char *bytes = malloc(size);
  for (size_t n = 0; n < size; n++)
    if (n - gap >= gap_size) bytes[n] = n % 4 ? 0 : n % 7;
  return bytes;
}
"""
SIZES = {"p": 56, "q": 56, "a": 32, "b": 61}
FIELDS = ["c", "h", "x", "y", "w", "v[1]", "tag[11]"]


class Writer:
    def __init__(self, rng):
        self.rng = rng

    def place(self, indexes):
        choice = self.rng.choice
        item, index = choice("ppq"), choice(indexes)
        return choice(
            [
                *[f"{item}->{choice(FIELDS)}"] * 4,
                f"{item}->v[{index}]",
                f"a[{index}]",
                f"a[{index} + {self.rng.randrange(5)}]",
                f"b[{index} + {self.rng.randrange(58)}]",
                f"*({choice(['short', 'int', 'long'])} *)(b + {8 * self.rng.randrange(7)})",
            ]
        )

    def copy(self):
        rng = self.rng
        to, source = rng.sample([*SIZES], 2)
        size = rng.choice([3, 8, 12, 16, 21, 24, 32])
        at = rng.choice([0, SIZES[to] - size, rng.randint(0, SIZES[to] - size)])
        start = f"(char *){to} + {at}"
        return rng.choice(
            [
                f"memcpy({start}, {source}, {size});",
                f"memcpy({source}, {start}, {size});",
                f"memmove({start}, {to}, {size});",
                f"memset({start}, {rng.randrange(2)}, {size});",
                "*p = *q;",
            ]
        )

    def statements(self, count, indexes, depth=2):
        rng = self.rng
        for _ in range(count):
            place, roll = self.place(indexes), rng.random()
            if roll < 0.3:
                yield f"sum = sum * 31 + {place};"
            elif roll < 0.5:
                yield f"{place} = {rng.choice(['sum % 5', '1', self.place(indexes) + ' % 5'])};"
            elif roll < 0.6:
                yield self.copy()
            elif roll < 0.7:
                yield rng.choice(["opaque();", "opaque();", "sum = harmless(sum);"])
            elif roll < 0.78:
                yield f"sum += {rng.choice(['n + 1', 'n + i', 'n * 2', '1 << j', 'n - j'])};"
            elif depth and roll < 0.9:
                yield f"if ({rng.choice([place, place, 'sum', 'i'])} & 1) {{"
                yield from self.statements(rng.randint(1, 3), indexes, depth - 1)
                yield "} else {"
                yield from self.statements(rng.randint(0, 2), indexes, depth - 1)
                yield "}"
            elif depth:
                counter = f"k{depth}"
                yield f"for (int {counter} = 0; {counter} < {rng.choice('ij')}; {counter}++) {{"
                yield from self.statements(rng.randint(1, 4), [*indexes, counter], depth - 1)
                yield "}"


def fault_for(rng, sanitizer):
    """Changes to the function's arguments, and statements that come before its call."""
    name = rng.choice([*SIZES])
    size = SIZES[name]
    faults = {
        "address": [
            {name: f"block({rng.randint(size - 30, size - 1)}, 0, 0)"},
            {name: f"(char *)block({size}, 0, 0) - {rng.choice([8, 16])}"},
            {name: f"(doomed = block({size}, 0, 0))", "countdown": rng.randint(1, 3)},
            {rng.choice("ij"): rng.choice([-2, 6, 9, 11])},
            {"b": f"(char *)block({rng.randint(50, 64)}, 0, 0) + {rng.randint(1, 7)}"},
        ],
        "undefined": [
            {name: f"(char *)block({size + 8}, 0, 0) + {rng.choice([1, 2, 4])}"},
            {name: "0"},
            {rng.choice("ij"): rng.choice([-1, 4, 5, 40])},
            {"n": rng.choice([2**31 - 1, 2**30, 1 - 2**31])},
        ],
        "memory": [{name: f"block({size}, {rng.randrange(size)}, {rng.choice([1, 4, 16, 64])})"}],
    }
    return rng.choice(faults[sanitizer]) if rng.random() < 0.85 else {}


def generate(sanitizer, seed):
    """Functions that end with `main_SEED`, to follow PRELUDE."""
    rng = random.Random(f"{sanitizer} {seed}")
    body = [*Writer(rng).statements(rng.randint(4, 16), ["i", "j", "0", "3"])]
    given = {name: f"block({size}, 0, 0)" for name, size in SIZES.items()}
    given |= {"i": rng.randrange(4), "j": rng.randrange(4), "n": 7, "countdown": 0}
    given |= fault_for(rng, sanitizer)
    pointers = ", ".join(f"HIDE((void *)({given[name]}))" for name in SIZES)
    numbers = ", ".join(f"HIDE({given[name]})" for name in "ijn")
    parameters = "struct item *p, struct item *q, int *a, char *b, int i, int j, int n"
    lines = [
        f'#line 1 "seed{seed}.c"',
        f"NOINLINE unsigned work_{seed}({parameters}) {{",
        "unsigned sum = 0;",
        *body,
        "return sum;",
        "}",
        f"void main_{seed}(void) {{",
        f"countdown = {given['countdown']};",
        f'printf("%u", work_{seed}({pointers}, {numbers}));',
        "}",
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    sys.stdout.write(PRELUDE + generate(sys.argv[1], int(sys.argv[2])))
