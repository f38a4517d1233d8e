"""Each row of the libc table is clean with buffers that fit, and a finding with one a byte short.

probes/README.md describes the probes, from which one program is generated.
"""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from support import CC, CLANG, succeed, write

from redzone import libc
from redzone.modes import MODES
from redzone.toolchain.exports import exports_of
from redzone.toolchain.find import find_toolchain
from redzone.toolchain.machines import host

PROBES = Path(__file__).parent / "probes"
LINE = re.compile(r"(\? )?(?:(.*) :: )?([^(]+)\((.*)\)")
NOT_ABOUT_BUFFERS = (
    "blocking",
    "control",
    "descriptors",
    "dispositions",
    "handlers",
    "order",
    "signals",
    "sleeping",
    "statics",
)
LIBRARIES = ("m", "resolv", "util", "crypt")


class Probe(NamedTuple):
    row: libc.Row
    character: str
    setup: str
    arguments: str
    listed: str  # the arguments that follow `...`
    may_be_refused: bool


@cache
def probes():
    lines = [line for path in sorted(PROBES.glob("*.txt")) for line in path.read_text().split("\n")]
    return [probe for line in lines if line for probe in probes_of(*LINE.fullmatch(line).groups())]


def probes_of(doubt, setup, pattern, arguments):
    fixed, _, listed = arguments.partition(", ... ")
    for group, character in enumerate(("char", "wchar_t")[: 1 + ("<" in pattern)], 1):
        names = re.sub(r"<(\w*)\|(\w*)>", rf"\{group}", pattern).replace("[v]", "{,v}")
        for name in libc.expand(names):
            row = libc.rows()[name]
            yield Probe(row, character, setup or "", fixed, listed, bool(doubt))
            if row.has("FORTIFIED"):
                fortified = libc.rows()[f"__{name}_chk"]
                yield Probe(fortified, character, setup or "", f"{fixed}, 1 << 20", "", bool(doubt))


@cache
def in_headers():
    """Without those that the headers send to a function of another name."""
    text = succeed(*CLANG, "-E", PROBES / "probes.h").stdout
    return set(re.findall(r"(\w+) ?\(", text)) - set(re.findall(r"(\w+) \([^;]*\) __asm__", text))


def function_for(probe, number):
    row, callee, steps = probe.row, probe.row.name, []
    if callee not in in_headers():
        types = [each.type for each in row.signature.parameters] + ["..."] * bool(row.list_form)
        callee = f"undeclared_{callee}"
        declaration = f'{row.signature.result} {callee}({", ".join(types)}) __asm__("{row.name}")'
        steps += [f"__attribute__((weak)) {declaration}", f"if (!{callee}) _exit(ABSENT)"]
    takes_list = probe.listed and not row.list_form
    rest = "list" if takes_list else probe.listed
    call = f"{callee}({probe.arguments}{f', {rest}' * bool(rest)})"
    steps += [probe.setup, call]
    if row.signature and not row.has("AT_CALLER"):
        steps.append(f"RETURNS({call}, {row.signature.result})")
    code = f"static void probe_{number}(void) {{ {'; '.join(steps)}; }}"
    if takes_list:
        code = (
            f"static void with_list_{number}(int unused, ...) {{\n"
            f"  va_list list; va_start(list, unused); {'; '.join(steps)}; }}\n"
            f"static void probe_{number}(void) {{ with_list_{number}(0, {probe.listed}); }}"
        )
    return f"#undef Char\n#define Char {probe.character}\n{code}"


def where_it_exists(probe, code):
    since = ", ".join(probe.row.trait("SINCE"))
    return f"#if __GLIBC_PREREQ({since})\n{code}\n#endif" if since else code


def bindings_to_old_versions():
    """Of the functions that libc keeps only for old programs."""
    exports = exports_of(Path(succeed(*CLANG, "-print-file-name=libc.so.6").stdout.strip()))
    names = {probe.row.name for probe in probes()} - {e.name for e in exports if e.is_default}
    versions = {e.name: e.version for e in exports if e.name in names}
    return [f'__asm__(".symver {name}, {name}@{version}");' for name, version in versions.items()]


def program():
    functions = [where_it_exists(p, function_for(p, n)) for n, p in enumerate(probes())]
    entries = [
        where_it_exists(p, f'{{"{p.row.name}", probe_{n}, {int(p.may_be_refused)}}},')
        for n, p in enumerate(probes())
    ]
    main = "int main(void) { run_probes(probes, sizeof probes / sizeof *probes); }"
    table = ["static const struct probe probes[] = {", *entries, "};"]
    return "\n".join(['#include "probes.h"', *bindings_to_old_versions(), *functions, *table, main])


def test_every_row_with_a_buffer_has_a_probe():
    headers = (libc.TABLE.parent / "effects" / f"{name}.h" for name in NOT_ABOUT_BUFFERS)
    others = {name for path in headers for name in re.findall(r"#define (\w+)", path.read_text())}
    wanted = {
        row.name
        for row in libc.rows().values()
        if {effect.name for effect in (*row.before, *row.after)} - others
    }
    assert wanted - {probe.row.name for probe in probes()} == set()


def test_rows_pass_on_every_argument():
    """The headers hold a probe to the right number of them."""

    def count(arguments):
        while (
            flatter := re.sub(r"\([^()]*\)|\{[^{}]*\}|\"[^\"]*\"|'.'", "", arguments)
        ) != arguments:
            arguments = flatter
        return arguments.count(",") + 1 + 3 * arguments.count("LOOKED_UP")

    assert [
        probe.row.name
        for probe in probes()
        if probe.row.signature
        and not probe.row.has("AT_CALLER")
        and count(probe.arguments) > len(probe.row.parameter_names)
    ] == []


def test_look_up_by_name_agrees_with_the_whole_table():
    assert [name for name, row in libc.rows().items() if libc.row_for(name) != row] == []


@pytest.mark.parametrize(
    ("mode", "flags"),
    [("address", ["-DSHORTENS"]), ("race", ["-DNEEDS_THREAD"]), ("tag", []), ("type", [])],
    ids=["address", "race", "tag", "type"],
)
def test_probes(mode, flags):
    if host() not in MODES[mode].machines or find_toolchain().version < MODES[mode].oldest_clang:
        pytest.skip("this toolchain lacks the mode")
    found = (succeed(*CLANG, f"-print-file-name=lib{name}.so").stdout.strip() for name in LIBRARIES)
    libraries = ["-Wl,--no-as-needed", *(path for path in found if Path(path).is_absolute())]
    source = write("probes.c", program())
    options = [f"--mode={mode}", "-w", "-fno-builtin", f"-I{PROBES}", *flags]
    succeed(CC, *options, source, *libraries, "-o", "probes")
    assert succeed("./probes", REDZONE_OPTIONS="detect_leaks=0", LC_ALL="C").stdout == ""
