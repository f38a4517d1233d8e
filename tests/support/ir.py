"""IR-in, IR-out tests of the passes. tests/instrument/README.md describes their files."""

import re
import tomllib
from itertools import takewhile
from pathlib import Path

import pytest

from redzone import llvm
from redzone.toolchain.find import find_toolchain

_NOISE = re.compile(
    r"^(; |source_filename|target |attributes |declare .*@llvm\.).*\n| +; preds = .*", re.MULTILINE
)
_REGISTRATION = re.compile(
    r"^(module asm|@(__redzone_\w+_v1|redzone\.(module|notes)|llvm\.global_[cd]tors) ).*\n"
    r"|^declare .*@__redzone_(un)?register\(.*\n|^define .*@redzone\.(un)?register\((?s:.*?)^}\n",
    re.MULTILINE,
)
_ASSEMBLY = re.compile(r'\basm((?: \w+)*) "(.*?)", "(.*?)"')
_DIRECTIVE = re.compile(r"\.[a-z]")  # the first one ends a check's fast path


def each_input(folder):
    inputs = sorted(folder.rglob("*.ll"))
    return pytest.mark.parametrize("path", inputs, ids=lambda path: str(path.relative_to(folder)))


def assert_output(path, passes, *, regenerates):
    """Run the one of `passes` that the file names, on its module and with its options."""
    toolchain = find_toolchain()
    if toolchain.version != 22:
        pytest.skip("the IR is LLVM 22's")
    llvm.load(str(toolchain.library))
    options = tomllib.loads("\n".join(re.findall(r"^;; (.*)", path.read_text(), re.MULTILINE)))
    is_whole = options.pop("whole", False)
    module = _read(path)
    module.verify()
    before = _readable(module, is_whole)
    passes[options.pop("pass")](module, **options)
    module.verify()
    after = _readable(module, is_whole)
    assert after != before, "the pass did nothing"
    if regenerates:
        path.with_suffix(".out").write_text(after)
    assert after == path.with_suffix(".out").read_text(), "--regenerate accepts the change"


def unoptimised(module):
    """In place of LLVM's optimiser, so that the output shows only what the pass did."""
    return module


def _read(path):
    """The parser takes alignments from the data layout, so the target's is put first."""
    module = llvm.Module(str(path))
    module.default_to("x86_64-unknown-linux-gnu")
    target = re.findall(r"^target .*\n", _text_of(module), re.MULTILINE)
    Path("input.ll").write_text("".join(target) + path.read_text())
    return llvm.Module("input.ll")


def _text_of(module):
    module.write("output.ll", as_text=True)
    return Path("output.ll").read_text()


def _readable(module, is_whole):
    """The module's text, with attributes in place and each piece of assembly once, at the end."""
    text = _text_of(module)
    groups = dict(re.findall(r"^attributes (#\d+) = \{ (.*) \}", text, re.MULTILINE))
    text = _NOISE.sub("", text if is_whole else _REGISTRATION.sub("", text))
    pieces = {}

    def name(assembly):
        return f"asm ${pieces.setdefault(assembly.groups(), len(pieces))}"

    text = _ASSEMBLY.sub(name, text)
    text = re.sub(r"(?<= )#\d+", lambda number: groups.get(number[0], number[0]), text)
    for (keywords, code, constraints), number in pieces.items():
        lines = code.replace(r"\22", '"').split(r"\0A")
        if not is_whole:
            lines = takewhile(lambda line: not _DIRECTIVE.match(line), lines)
        text += f'\n${number} ={keywords} "{constraints}"\n'
        text += "".join(f"  {line}\n" for line in lines if line)
    text = re.sub(r"^(declare .*\n)\n+(?=declare )", r"\1", text, flags=re.MULTILINE)
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"
