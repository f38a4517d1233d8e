"""The shapes of address.py: the ways in which a program goes through its object."""

import random
from collections.abc import Callable
from dataclasses import dataclass

MARK = " // BUG"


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
    second_unit: str = ""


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


def records(plan: Plan) -> Code:
    """Fields of an element that an index picks, some of them behind a branch."""
    origin = plan.rng.randrange(plan.size)
    body = [f"long picked = HIDE({origin}L);"]
    for offset in plan.offsets(4):
        access = plan.access(f"({offset - origin})", bad=plan.is_bad(offset), base="p + picked")
        body += block("if (HIDE(1))", [access]) if plan.rng.random() < 0.4 else [access]
    return Code(block(plan.rng.choice(["", "for (int n = HIDE(2); n; n--)"]), body))


def variables(plan: Plan) -> Code:
    """One pointer variable leads to each offset in turn, and is set in one place or in several."""
    if plan.rng.random() < 0.5:
        access = mark("sink = *(cell *)at;", plan.has_bug)
        turn = [f"char *at = p + (n ? {plan.high} : {plan.low});", access, "sink = *(cell *)at;"]
        return Code(block("for (int n = HIDE(0); n < 2; n++)", turn))
    body = ["char *at;"]
    for offset in plan.offsets(2):
        access = plan.access("0", bad=plan.is_bad(offset), base="at")
        body += [f"at = p + {plan.number(offset)};", access]
    return Code(body)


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


def recursion(plan: Plan) -> Code:
    """Another shape runs below many live frames, each with a local as large as the object."""
    inner = plan.rng.choice([straight, forward, intrinsic])(plan)
    body = [
        f"char local[{plan.size}];",
        "published = local;",
        "if (depth) descend(p, depth - 1);",
        *block("else", inner.body),
        "published = local;",
    ]
    depth = min(plan.rng.choice([3, 300, 3000]), 200_000 // (plan.size + 600))
    descend = block("NOINLINE void descend(char *p, int depth)", body)
    return Code([f"descend(p, HIDE({depth}));"], tuple(descend))


Shape = Callable[[Plan], Code]
LOOPS: tuple[Shape, ...] = (forward, backward, strided, early_exit, nested)
SHAPES: tuple[Shape, ...] = (
    straight,
    fields,
    records,
    variables,
    branch,
    *LOOPS,
    intrinsic,
    calls,
    threads,
)
