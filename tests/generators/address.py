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

Build with `-pthread`, and link `program.second_unit`.
In tests/, `python -m generators.address SEED` prints both.
"""

from __future__ import annotations

import random
import sys
from dataclasses import dataclass

from generators.shapes import (
    MARK,
    SHAPES,
    Code,
    Plan,
    Shape,
    block,
    calls,
    mark,
    recursion,
    straight,
    strided,
)

LEVELS = ("-O0", "-O1", "-O2", "-O3", "-Os")
MAX_OVERRUN = 15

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
void __sanitizer_annotate_contiguous_container(void *, void *, void *, void *);
#define NOINLINE __attribute__((noinline))
#define HIDE(x) ({ __auto_type x_ = (x); __asm__ volatile("" : "+r"(x_)); x_; })
#define ESCAPE(p) __asm__ volatile("" : : "r"(p) : "memory")
char *volatile published;
char spare[8192];"""


@dataclass(frozen=True)
class Program:
    """A C program and what a checker must say of it."""

    source: str
    second_unit: str
    level: str
    expect: str | None  # the kind of finding, or None for a clean program
    line: int | None  # of the first bad access
    description: str
    asan_may_miss: bool  # the bug is of a class that clang's ASan does not reliably catch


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


# Settings. Each takes the place of a region, and tempts the pass to trust what it should not.


def declared_larger(plan: Plan, bug: str | None, pointer: str, uses: list[str]) -> Code:
    """The definition that the link chooses is in another unit, and smaller than it seems here."""
    storage = plan.rng.choice(["extern", "__attribute__((weak))", "__attribute__((common))"])
    aligned = f"_Alignas({plan.width}) char object"
    return Code(
        ["char *p = object;", "ESCAPE(p);", *uses],
        (f"{storage} {aligned}[{plan.size + 32}];",),
        f"{aligned}[{plan.size}] = {{1}};\n",
    )


def container(plan: Plan, bug: str | None, pointer: str, uses: list[str]) -> Code:
    """The object is the live part of a larger array, which is used by its own name."""
    capacity = (plan.size + 47) // 16 * 16
    storage = plan.rng.choice(["", "static "])
    annotate = f"__sanitizer_annotate_contiguous_container(p, p + {capacity}, p + %d, p + %d);"
    body = [f"{storage}_Alignas(16) char object[{capacity}] = {{0}};", "char *p = object;"]
    return Code([*body, annotate % (capacity, plan.size), *uses, annotate % (plan.size, capacity)])


def last_copy(plan: Plan, bug: str | None, pointer: str, uses: list[str]) -> Code:
    """A copy of variable length is all that follows the end of a scope."""
    operands = "p, spare" if plan.writes else "spare, p"
    copy = mark(f"__builtin_memmove({operands}, length);", bool(bug))
    scope = [f"char object[{plan.size}] = {{0}};", "p = HIDE(&object[0]);"]
    body = [*block("", scope), copy] if bug else block("", [*scope, copy])
    finish = block("NOINLINE void finish(long length)", ["char *p;", *body])
    return Code([f"finish(HIDE({plan.size}L));", "ESCAPE(spare);"], tuple(finish))


def freed_meanwhile(plan: Plan, bug: str | None, pointer: str, uses: list[str]) -> Code:
    """Another thread frees the object once a loop has started, and then lets that end."""
    qualifier = plan.rng.choice(["", "volatile "])
    read = mark(f"*started = *({qualifier}cell *)(p + {plan.high}) | 1;", bool(bug))
    # Going round once more makes sure of an access after the free.
    loop = block("for (int seen = 0; seen < 2; seen += *stop)", [read])
    spin = block("NOINLINE void spin(char *p, char *started, char *stop)", loop)
    release = [
        "while (!*(volatile char *)spare) {}",
        "free(object);" if bug else "",
        "*(volatile char *)(spare + 64) = 1;",
        "return 0;",
    ]
    body = [
        f"char *p = calloc({plan.size}, 1);",
        "unsigned long thread;",
        "if (pthread_create(&thread, 0, work, p)) return 3;",
        "spin(p, HIDE(&spare[0]), HIDE(&spare[64]));",
        "pthread_join(thread, 0);",
        "" if bug else "free(p);",
    ]
    return Code(body, (*spin, *block("static void *work(void *object)", release)))


# Each with the bug that it may have, and the kind of that.
SETTINGS = {
    declared_larger: ("overflow", "global-buffer-overflow"),
    container: ("overflow", "container-overflow"),
    last_copy: ("stack-use-after-scope", "stack-use-after-scope"),
    freed_meanwhile: ("use-after-free", "use-after-free"),
}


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
    place = REGIONS[region]
    kind = f"{region}-buffer-overflow" if bug in ("overflow", "underflow") else bug
    shape = rng.choice(SHAPES)
    # Drawn apart, so that a new setting changes the programs of few seeds.
    draw = random.Random(f"setting {seed}").random()
    if draw > 0.93:
        shape = recursion
    elif draw < 0.2:
        place = rng.choice(list(SETTINGS))
        region = place.__name__.replace("_", " ")
        bug, kind = SETTINGS[place] if bug else (None, None)
        shape = straight if place in (last_copy, freed_meanwhile) else shape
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
    main = place(plan, bug, pointer, [*use.body, "ESCAPE(p);"])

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
        second_unit=main.second_unit,
        level=rng.choice(LEVELS),
        expect=kind,
        line=next((n for n, line in enumerate(lines, 1) if line.endswith(MARK)), None),
        description=description,
        asan_may_miss=(bug == "overflow" and cast)
        or (bug == "underflow" and region == "global")
        or place in (declared_larger, container, freed_meanwhile),
    )


if __name__ == "__main__":
    program = generate(int(sys.argv[1]))
    sys.stdout.write(program.source)
    if program.second_unit:
        sys.stdout.write(f"// In a second unit: {program.second_unit}")
