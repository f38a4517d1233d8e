"""Generate small C programs whose verdict is known without running them.

    program = generate(seed)
    program.source          # to be built at program.level
    program.expect          # a kind, to be reported at program.line, or None

A program has one object, in a region, and one run of accesses to it, in a shape. A shape is told
the lowest and the highest offset to touch. In a clean program those reach the object's first and
last bytes; an overflow or an underflow moves one of them out by less than 16 bytes.

The verdict holds at every optimisation level. Every value read is stored to a volatile, the
object escapes after it is written, and the access types may alias anything. Accesses on different
lines are kept apart by that volatile, so none is merged with another or takes its line.

Build with `-pthread`. `python tests/generator.py SEED` prints a program.
"""

from __future__ import annotations

import random
import sys
from collections.abc import Callable
from dataclasses import dataclass

LEVELS = ("-O0", "-O1", "-O2", "-O3", "-Os")
MAX_OVERRUN = 15
MARK = " // BUG"

BUGS = {
    "heap": ("overflow", "underflow", "use-after-free"),
    "stack": ("overflow", "underflow", "stack-use-after-scope", "stack-use-after-return"),
    "global": ("overflow", "underflow"),
}
INTEGERS = {1: "char", 2: "short", 4: "int", 8: "long", 16: "__int128"}

# Declared here and not included: parsing the headers would take longer than the rest of the build.
PRELUDE = """\
typedef unsigned long size_t;
void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t), free(void *);
int pthread_create(unsigned long *, const void *, void *(*)(void *), void *);
int pthread_join(unsigned long, void **);
#define NOINLINE __attribute__((noinline))
#define HIDE(x) ({ __auto_type x_ = (x); __asm__ volatile("" : "+r"(x_)); x_; })
#define ESCAPE(p) __asm__ volatile("" : : "r"(p) : "memory")
char *volatile published;
char spare[8192];"""


@dataclass(frozen=True)
class Program:
    """A C program and what a checker must say of it."""

    source: str
    level: str
    expect: str | None  # the kind of finding, or None for a clean program
    line: int | None  # of the first bad access
    description: str
    asan_may_miss: bool  # the bug is of a class that clang's ASan does not reliably catch


@dataclass(frozen=True)
class Plan:
    """What a shape has to do: access `width` bytes at `low`, at `high`, and perhaps between."""

    rng: random.Random
    size: int
    width: int
    low: int
    high: int
    step: int  # divides high - low
    writes: bool
    alive: bool
    hide_numbers: bool

    def is_bad(self, offset: int) -> bool:
        return not self.alive or offset < 0 or offset + self.width > self.size

    @property
    def has_bug(self) -> bool:
        return self.is_bad(self.low) or self.is_bad(self.high)

    @property
    def count(self) -> int:
        return (self.high - self.low) // self.step + 1

    def number(self, value: int) -> str:
        return f"HIDE({value}L)" if self.hide_numbers else f"({value})"

    def access(self, offset: str, *, bad: bool, base: str = "p") -> str:
        """One access on a line of its own, which no neighbouring access can be merged with."""
        cell = f"*(cell *)({base} + {offset})"
        return mark(f"{cell} = sink;" if self.writes else f"sink = {cell};", bad)

    def access_at(self, offset: int) -> str:
        return self.access(self.number(offset), bad=self.is_bad(offset))

    def loop_access(self, offset: str) -> str:
        """The only access of a loop, which is left free to be vectorised or become a memset."""
        cell = f"*(cell *)(p + {offset})"
        return mark(f"{cell} = value;" if self.writes else f"value += {cell};", self.has_bug)

    def offsets(self, extra: int) -> list[int]:
        """Both ends and up to `extra` offsets between them, in a random order."""
        between = (self.low + self.step * self.rng.randrange(self.count) for _ in range(extra))
        chosen = sorted({self.low, self.high, *between})
        self.rng.shuffle(chosen)
        return chosen


@dataclass(frozen=True)
class Code:
    """Statements, and the lines that they need at file scope."""

    body: list[str]
    definitions: tuple[str, ...] = ()


def mark(statement: str, bad: bool) -> str:
    return statement + MARK if bad else statement


def indent(lines: list[str]) -> list[str]:
    return ["  " + line for line in lines]


def block(head: str, body: list[str]) -> list[str]:
    return [f"{head} {{".lstrip(), *indent(body), "}"]


def accumulate(loop: list[str]) -> Code:
    return Code(["cell value = sink;", *loop, "sink = value;"])


# Shapes. Each marks its bad accesses, and lays them out in the order in which they run.


def straight(plan: Plan) -> Code:
    return Code([plan.access_at(offset) for offset in plan.offsets(0)])


def fields(plan: Plan) -> Code:
    """Constant offsets, negative ones too, from one base that points into the object."""
    origin = plan.rng.choice([0, 0, plan.size // 2, plan.size])
    accesses = [
        plan.access(f"({offset - origin})", bad=plan.is_bad(offset), base="base")
        for offset in plan.offsets(5)
    ]
    return Code([f"char *base = HIDE(p + {origin});", *accesses])


def branch(plan: Plan) -> Code:
    """The arms that are not taken hold the same access, or one that would be out of bounds."""
    body = []
    for offset in plan.offsets(1):
        decoy = plan.rng.choice([offset, plan.size, -plan.width])
        body += block("if (HIDE(0))", [plan.access(plan.number(decoy), bad=False), "sink = 1;"])
        body += block("if (HIDE(1))", [plan.access_at(offset)])
    return Code(body)


def forward(plan: Plan) -> Code:
    index = plan.rng.choice(["int", "long", "unsigned", "size_t"])
    access = plan.loop_access(f"first + (long)i * {plan.step}")
    setup = f"long first = {plan.number(plan.low)}; {index} count = {plan.number(plan.count)};"
    return accumulate([setup, *block(f"for ({index} i = 0; i < count; i++)", [access])])


def backward(plan: Plan) -> Code:
    start = f"long i = {plan.number(plan.high)}, last = {plan.number(plan.low)}"
    head = f"for ({start}; i >= last; i -= {plan.step})"
    return accumulate(block(head, [plan.loop_access("i")]))


def strided(plan: Plan) -> Code:
    """The bound lies anywhere within the last stride, so it may be outside a clean object."""
    bound = plan.high + plan.rng.randint(1, plan.step)
    start = f"long i = {plan.number(plan.low)}, end = {plan.number(bound)}"
    head = f"for ({start}, step = {plan.number(plan.step)}; i < end; i += step)"
    return accumulate(block(head, [plan.loop_access("i")]))


def early_exit(plan: Plan) -> Code:
    """The bound is far too long, and a second exit ends the loop."""
    bound = plan.high + plan.rng.choice([plan.step + 1, 1000 * plan.step, 1 << 40])
    start = f"long i = {plan.number(plan.low)}, end = {plan.number(bound)}"
    head = f"for ({start}, stop = HIDE({plan.high}L); i < end; i += {plan.step})"
    return accumulate(block(head, [plan.loop_access("i"), "if (i == stop) break;"]))


def nested(plan: Plan) -> Code:
    """Rows of columns; where the count does not divide, the rows overlap."""
    rows = plan.rng.randint(1, min(plan.count, 8))
    pitch = plan.count // rows
    columns = plan.count - pitch * (rows - 1)
    access = plan.loop_access(f"first + (row * {pitch} + column) * {plan.step}")
    inner = block("for (long column = 0; column < columns; column++)", [access])
    # Were a single column known, the access would be moved out of its loop and lose its line.
    sizes = f"rows = {plan.number(rows)}, columns = HIDE({columns}L)"
    setup = f"long first = {plan.number(plan.low)}, {sizes};"
    return accumulate([setup, *block("for (long row = 0; row < rows; row++)", inner)])


def intrinsic(plan: Plan) -> Code:
    start = f"p + {plan.number(plan.low)}"
    length = plan.number(plan.high + plan.width - plan.low)
    name = plan.rng.choice(
        ["memcpy", "memmove", "memset"] if plan.writes else ["memcpy", "memmove"]
    )
    other = "1" if name == "memset" else "spare"
    operands = f"{start}, {other}" if plan.writes else f"{other}, {start}"
    return Code(["ESCAPE(spare);", mark(f"__builtin_{name}({operands}, {length});", plan.has_bug)])


def calls(plan: Plan) -> Code:
    qualifier = plan.rng.choice(["NOINLINE", "static inline"])
    access = plan.access("offset", bad=plan.has_bug)
    touch = block(f"{qualifier} void touch(char *p, long offset)", [access])
    callee = plan.rng.choice(["touch", "HIDE(&touch)"])
    body = [f"{callee}(p, {plan.number(offset)});" for offset in plan.offsets(2)]
    return Code(body, tuple(touch))


def threads(plan: Plan) -> Code:
    """Another thread runs one of the other shapes."""
    inner = plan.rng.choice([straight, fields, forward, backward, intrinsic])(plan)
    work = block("static void *work(void *object)", ["char *p = object;", *inner.body, "return 0;"])
    body = [
        "unsigned long thread;",
        "if (pthread_create(&thread, 0, work, p)) return 3;",
        "pthread_join(thread, 0);",
    ]
    return Code(body, tuple(work))


Shape = Callable[[Plan], Code]
LOOPS: tuple[Shape, ...] = (forward, backward, strided, early_exit, nested)
SHAPES: tuple[Shape, ...] = (straight, fields, branch, *LOOPS, intrinsic, calls, threads)


# Regions. Each gives main's body: it makes the object, points `p` at it, and runs the uses.


def on_heap(plan: Plan, bug: str | None, pointer: str, uses: list[str]) -> Code:
    size = plan.number(plan.size)
    allocate = plan.rng.choice([f"malloc({size})", f"calloc({size}, 1)", f"realloc(0, {size})"])
    body = [
        f"char *before = HIDE(malloc({plan.size})), *object = {allocate};",
        f"char *after = HIDE(malloc({plan.size})), *p = {pointer};",
        f"__builtin_memset(p, 0, {plan.size});",
        "ESCAPE(p);",
    ]
    release = "free(HIDE(object));"
    body += [release, *uses] if bug == "use-after-free" else [*uses, release]
    return Code([*body, "free(before), free(after);"])


def on_stack(plan: Plan, bug: str | None, pointer: str, uses: list[str]) -> Code:
    declare = f"_Alignas({plan.width}) char object[{plan.size}] = {{0}};"
    if bug == "stack-use-after-return":
        # No inline assembly in `publish`: ASan would leave its frame on the real stack.
        publish = block("NOINLINE void publish(void)", [declare, "published = object;"])
        return Code(["publish();", "char *p = published;", *uses], tuple(publish))
    if bug == "stack-use-after-scope":
        return Code(["char *p;", *block("", [declare, "p = HIDE(&object[0]);"]), *uses])
    setup = [declare]
    if plan.rng.random() < 0.25:
        setup = [f"_Alignas(16) char object[HIDE({plan.size})];"]
        setup += ["__builtin_memset(object, 0, sizeof object);"]
    if plan.size > 4:  # after a smaller local, ASan leaves fewer than 16 bytes before the next
        setup = ["char before[24];", *setup, "char after[24];", "ESCAPE(before); ESCAPE(after);"]
    return Code([*setup, f"char *p = {pointer};", "ESCAPE(p);", *uses])


def in_global(plan: Plan, bug: str | None, pointer: str, uses: list[str]) -> Code:
    linkage = plan.rng.choice(["", "static "])
    value = plan.rng.choice(["", " = {1}"])
    definitions = (
        f"char before[24]{value};",
        f"{linkage}_Alignas({plan.width}) char object[{plan.size}]{value};",
        f"char after[24]{value};",
    )
    return Code([f"char *p = {pointer};", "ESCAPE(p);", *uses], definitions)


REGIONS = {"heap": on_heap, "stack": on_stack, "global": in_global}


def choose_size(rng: random.Random) -> int:
    """Small sizes are the likeliest, then those at or beside a power of two."""
    near_power = (1 << rng.randint(3, 12)) + rng.randint(-1, 1)
    return rng.choice([rng.randint(1, 16), rng.randint(1, 128), near_power, rng.randint(1, 6000)])


def choose_plan(rng: random.Random, shape: Shape, bug: str | None) -> Plan:
    size = choose_size(rng)
    width = rng.choice([width for width in INTEGERS if width <= size])
    if rng.random() < 0.6:
        size -= size % width
    overrun = rng.choice([1, min(width, MAX_OVERRUN), rng.randint(1, MAX_OVERRUN)])
    low = -overrun if bug == "underflow" else 0
    high = size - width + (overrun if bug == "overflow" else 0)

    # The natural step is the width. Where that would miss an end, accesses overlap or leave gaps.
    steps = [step for step in range(1, 257) if (high - low) % step == 0]
    step = width if width in steps and shape is not strided else rng.choice(steps)
    return Plan(
        rng,
        size,
        width,
        low,
        high,
        step,
        writes=rng.random() < 0.5,
        alive=bug in (None, "overflow", "underflow"),
        hide_numbers=rng.random() < 0.7,
    )


def generate(seed: int) -> Program:
    """The program for `seed`, which is always the same one."""
    rng = random.Random(seed)
    region = rng.choice(list(REGIONS))
    bug = rng.choice(BUGS[region]) if rng.random() < 0.65 else None
    shape = rng.choice(SHAPES)
    plan = choose_plan(rng, shape, bug)

    # With both the object and the offsets in view, the optimiser may delete a bad access. It
    # also takes any index into an object of one element to be zero.
    may_show = bug is None or (plan.alive and plan.hide_numbers and plan.size > plan.width)
    visible = may_show and rng.random() < 0.4

    # Real code often casts a misaligned pointer to a plain integer type. That is safe to run only
    # where nothing is vectorised.
    aligned = all(value % plan.width == 0 for value in (plan.low, plan.step))
    cast = not aligned and shape in (straight, calls) and plan.width <= 8 and rng.random() < 0.5
    alignment = plan.width if aligned or cast else 1

    use = shape(plan)
    pointer = "object" if visible else "HIDE(&object[0])"
    main = REGIONS[region](plan, bug, pointer, [*use.body, "ESCAPE(p);"])

    traits = [region, f"{plan.size} bytes", shape.__name__.replace("_", " ")]
    traits += [f"{plan.width}-byte {'writes' if plan.writes else 'reads'}"]
    traits += [f"offsets {plan.low} to {plan.high}"]
    traits += ["misaligned cast"] * cast + ["visible object"] * visible + [bug or "clean"]
    description = ", ".join(traits)
    lines = [
        f"// Seed {seed}: {description}",
        *PRELUDE.splitlines(),
        f"typedef unsigned {INTEGERS[plan.width]} word;",
        f"typedef word cell __attribute__((may_alias, aligned({alignment})));",
        "volatile word sink;",
        *main.definitions,
        *use.definitions,
        *block("int main(void)", main.body),
    ]
    return Program(
        source="\n".join(lines) + "\n",
        level=rng.choice(LEVELS),
        expect=f"{region}-buffer-overflow" if bug in ("overflow", "underflow") else bug,
        line=next((n for n, line in enumerate(lines, 1) if line.endswith(MARK)), None),
        description=description,
        asan_may_miss=(bug == "overflow" and cast) or (bug == "underflow" and region == "global"),
    )


if __name__ == "__main__":
    sys.stdout.write(generate(int(sys.argv[1])).source)
