"""Seeded C programs that do, or do not, use an uninitialised value.

    python tests/generators/uninit.py SEED

Each makes an object, writes some of it, takes one value out, carries that about and then uses it.
In a program with a bug, that value is the one that was left unwritten. In any program, other parts
stay unwritten and are carried along. Each name ends in `@`, which stands for the seed.
"""

import random
import sys
from dataclasses import dataclass, field

TYPES = ("_Bool", "char", "unsigned char", "short", "int", "unsigned", "long", "float", "double")

PRELUDE = """\
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#define NOINLINE __attribute__((noinline))
void library_random(void *to, size_t size, unsigned seed);
void library_constant(void *to, size_t size, int byte);
void library_copy(void *to, const void *from, size_t size);
void library_later(void *to, size_t size);
void library_now(unsigned seed);
extern volatile int yes, no, sink;
extern int nowhere;
"""

# It is built without checks, and without calls of libc.
LIBRARY = """\
#include <stddef.h>
volatile int yes = 1, no, sink;
int nowhere;
static volatile unsigned char *kept;
static size_t kept_size;
void library_random(volatile unsigned char *to, size_t size, unsigned seed) {
  while (size--) *to++ = (seed = seed * 1664525 + 1013904223) >> 24;
}
void library_constant(volatile unsigned char *to, size_t size, int byte) {
  while (size--) *to++ = byte;
}
void library_copy(volatile unsigned char *to, const unsigned char *from, size_t size) {
  while (size--) *to++ = *from++;
}
void library_later(void *to, size_t size) { kept = to, kept_size = size; }
void library_now(unsigned seed) { library_random(kept, kept_size, seed); }
void library_stream(void **stream, int byte) { library_constant(stream[3], 1, byte); }
"""


@dataclass
class Program:
    rng: random.Random
    type: str
    has_bug: bool
    definitions: list[str] = field(default_factory=list)
    body: list[str] = field(default_factory=list)
    ending: list[str] = field(default_factory=list)
    names: int = 0

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}_@"

    def record(self, members):
        """A struct with a member `value` of the program's type, among that many others."""
        name = self.name("struct record")
        fields = [f"{self.rng.choice(TYPES)} other{n};" for n in range(members)]
        fields.insert(self.rng.randint(0, members), f"{self.type} value;")
        self.definitions.append(f"{name} {{ {' '.join(fields)} }};")
        return name

    def function(self, head, *lines):
        qualifier = self.rng.choice(["NOINLINE", "static", "static NOINLINE"])
        self.definitions.append(f"{qualifier} {head} {{ {' '.join(lines)} }}")

    def holding(self, expression):
        name = self.name("value")
        self.body.append(f"{self.type} {name} = {expression};")
        return name


# Objects. Each gives the place of the value, and those of its neighbours.


def scalar(p):
    p.body.append(f"{p.type} object;")
    return "object", []


def _members(p, access):
    count = p.rng.randint(1, 6)
    return p.record(count), (
        f"object{access}value",
        [f"object{access}other{n}" for n in range(count)],
    )


def local_struct(p):
    record, places = _members(p, ".")
    p.body.append(f"{record} object;")
    return places


def heap_struct(p):
    record, places = _members(p, "->")
    p.body.append(f"{record} *object = malloc(sizeof *object);")
    p.ending.append("free(object);")
    return places


def _elements(p, count, least=0):
    at = p.rng.randrange(least, count)
    index = f"{at} + no" if p.rng.random() < 0.5 else at
    near = [n for n in range(max(at - 4, 0), min(at + 5, count)) if n != at]
    return f"object[{index}]", [f"object[{n}]" for n in near]


def _count(p):
    return p.rng.choice([2, 3, 8, 17, 100, 5000])


def local_array(p):
    p.body.append(f"{p.type} object[{(count := _count(p))}];")
    return _elements(p, count)


def variable_array(p):
    p.body.append(f"{p.type} object[{(count := _count(p))} + no];")
    return _elements(p, count)


def heap_array(p):
    count = p.rng.choice([_count(p), 100_000])
    p.body.append(f"{p.type} *object = malloc({count} * sizeof *object);")
    p.ending.append("free(object);")
    return _elements(p, count)


def grown_array(p):
    count = _count(p)
    p.body.append(f"{p.type} *object = calloc({count}, sizeof *object);")
    p.body.append(f"object = realloc(object, {2 * count} * sizeof *object);")
    p.ending.append("free(object);")
    return _elements(p, 2 * count, count)


OBJECTS = (scalar, local_struct, heap_struct, local_array, variable_array, heap_array, grown_array)


# Ways to write a place.


def _store(p, place):
    return f"{place} = yes;"


def _helper(p, place):
    p.function(f"void {(name := p.name('clear'))}(void *to, size_t size)", "memset(to, 0, size);")
    return f"{name}(&{place}, sizeof {place});"


def _pipe(p, place):
    return (
        f"{{ int ends[2]; if (pipe(ends) || write(ends[1], &(long){{0}}, 8) != 8) _exit(3);"
        f" if ({p.rng.choice(['read(', 'syscall(SYS_read, '])}ends[0], &{place}, sizeof {place})"
        " < 1) _exit(3); close(ends[0]); close(ends[1]); }"
    )


def _assembly(p, place):
    return (
        f"{{ void *to = &{place}; size_t size = sizeof {place};"
        ' __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(0) : "memory"); }'
    )


def _thread(p, place):
    p.function(f"void *{(name := p.name('work'))}(void *to)", f"*({p.type} *)to = 1; return 0;")
    return f"{{ pthread_t t; pthread_create(&t, 0, {name}, &{place}); pthread_join(t, 0); }}"


def _library(p, place):
    if p.type == "_Bool":
        return f"library_copy(&{place}, &(long){{1}}, sizeof {place});"
    number = p.rng.randrange(2**31)
    return p.rng.choice(
        [
            f"library_random(&{place}, sizeof {place}, {number});",
            f"library_constant(&{place}, sizeof {place}, {number % 256});",
            f"library_later(&{place}, sizeof {place}); library_now({number});",
        ]
    )


WRITERS = (_store, _store, _store, _helper, _pipe, _assembly, _thread, _library, _library)


# Ways to carry a value, none of which is a use.


def through_global(p, value):
    p.definitions.append(f"{p.rng.choice(['', 'volatile '])}{p.type} {(name := p.name('kept'))};")
    p.body.append(f"{name} = {value};")
    return p.holding(name)


def through_call(p, value):
    name = p.name("second")
    p.function(f"{p.type} {name}(long ignored, {p.type} value)", "return value;")
    p.body.append(f"long {(ignored := p.name('ignored'))};")
    return p.holding(f"{name}({ignored}, {value})")


def through_pointer_call(p, value):
    name = p.name("same")
    p.function(f"{p.type} {name}({p.type} value)", "return value;")
    p.definitions.append(f"{p.type} (*volatile to_{name})({p.type}) = {name};")
    return p.holding(f"to_{name}({value})")


def through_struct(p, value):
    record, first, second = p.record(p.rng.randint(1, 8)), p.name("first"), p.name("second")
    p.body += f"{record} {first}, {second};", f"{first}.value = {value};"
    p.function(f"{record} {(echo := p.name('echo'))}({record} it)", "return it;")
    p.body.append(
        p.rng.choice(
            [
                f"{second} = {first};",
                f"memcpy(&{second}, &{first}, sizeof {first} + no);",
                f"{second} = {echo}({first});",
            ]
        )
    )
    return p.holding(f"{second}.value")


def through_heap(p, value):
    name = p.name("cells")
    p.body += f"{p.type} *{name} = malloc(40 * sizeof *{name});", f"{name}[9] = {value};"
    moves = [
        f"{name} = realloc({name}, 90 * sizeof *{name}); {name}[29] = {name}[9];",
        f"for (int i = 0; i < 20 + no; i++) {name}[20 + i] = {name}[i];",
        f"memmove({name} + 20, {name}, 20 * sizeof *{name});",
    ]
    p.body.append(p.rng.choice(moves))
    p.ending.append(f"free({name});")
    return p.holding(f"{name}[29]")


def through_optional(p, value):
    name, test = p.name("struct optional"), p.name("value_or")
    p.definitions.append(f"{name} {{ union {{ {p.type} value; char none; }}; _Bool is_set; }};")
    p.function(f"{p.type} {test}({name} a, {name} b)", "return a.is_set ? a.value : b.value;")
    empty, full = p.name("empty"), p.name("full")
    p.body.append(f"{name} {empty}, {full}; {empty}.is_set = no; {full}.is_set = yes;")
    p.body.append(f"{full}.value = {value};")
    return p.holding(f"{test}({empty}, {full})")


def through_arithmetic(p, value):
    if p.type == "_Bool":
        return p.holding(f"!{value}")
    return p.holding(p.rng.choice([f"{value} + yes", f"{value} * 3", f"-{value}", f"{value} / 2"]))


def beside_bit_fields(p, value):
    name = p.name("bits")
    p.body += (
        f"struct {{ unsigned a : 1, b : 3, c : 9, d : 1; }} *{name} = malloc(sizeof *{name});",
        f"{name}->b = yes; {name}->d = no;",
        f"if ({name}->b == 2 || {name}->d) sink = 1;",
    )
    p.ending.append(f"free({name});")
    return value


def beside_guarded(p, value):
    has, maybe = p.name("has"), p.name("maybe")
    p.body += (
        f"int {has} = no, {maybe};",
        f"if ({has}) {maybe} = yes;",
        f"for (int i = 0; i < 3 + no; i++) if ({has} && {maybe} > i) sink = i;",
    )
    return value


CARRIERS = (
    through_global, through_call, through_pointer_call, through_struct, through_struct,
    through_heap, through_optional, through_arithmetic, beside_bit_fields, beside_guarded,
)  # fmt: skip


def _uses(p, value):
    number = f"(({value} > 0) + 1)" if p.type in ("float", "double") else f"({value} & 3)"
    return {
        "branch": f"if ({value} > 0) sink = 1; else nowhere += no;",
        "equality": f"if ({value} == 1) sink = 1;",
        "switch": f"switch ({number}) {{ case 0: sink = 1; break; case 1: sink = no; }}",
        "index": f"sink = ((volatile int[]){{1, 2, 3, 4}})[{number}];",
        "loop": f"for (int i = 0; i < {number}; i++) sink = i;",
        "size": f"{{ char to[4]; memset(to, 1, {number}); library_later(to, 0); }}",
        "printf": f'printf("%{"f" if p.type in ("float", "double") else "ld"}", {value} + 0L);',
        "write": f"if (write(1, &{value}, sizeof {value}) < 0) _exit(3);",
        "memcmp": f"if (memcmp(&{value}, &(long){{0}}, sizeof {value} + no)) sink = 1;",
    }


def generate(seed):
    """The program's function `main_SEED`, whether it has a bug, and what it is made of."""
    rng = random.Random(seed)
    p = Program(rng, rng.choice(TYPES), has_bug=rng.random() < 0.5)
    place, neighbours = (make := rng.choice(OBJECTS))(p)
    for neighbour in neighbours:
        if rng.random() < 0.6:
            p.body.append(_store(p, neighbour))
    written = (writer := rng.choice(WRITERS))(p, place)
    if rng.random() < 0.5:
        p.body.append(f"if ({'no' if p.has_bug else 'yes'}) {{ {written} }}")
    elif not p.has_bug:
        p.body.append(written)
    value = p.holding(place)
    carriers = rng.choices(CARRIERS, k=rng.randint(0, 3))
    for carry in carriers:
        value = carry(p, value)
    use, statement = rng.choice([*_uses(p, value).items()])
    lines = [*p.definitions, "void main_@(void) {", *p.body, statement, *p.ending, "}"]
    traits = [p.type, *(step.__name__.strip("_") for step in (make, writer, *carriers)), use]
    return "\n".join(lines).replace("@", str(seed)) + "\n", p.has_bug, ", ".join(traits)


if __name__ == "__main__":
    source, has_bug, description = generate(int(sys.argv[1]))
    sys.stdout.write(f"// {'A bug' if has_bug else 'Clean'}: {description}\n{PRELUDE}{source}")
