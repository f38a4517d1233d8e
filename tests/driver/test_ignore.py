"""An ignore list leaves unchecked just what it does under clang's ASan."""

from pathlib import Path

import pytest
from support import CLANGXX, CXX, assert_refused, run, succeed, write

from redzone.driver import ignore

# It reads past whatever its argument names.
PROGRAM = """
    struct Blob { char bytes[8]; };
    Blob blob;
    char table_a[8], table_b[8];
    static const char *literal = "literal";
    extern "C" int peek_1(const volatile char *at) { return at[8]; }
    extern "C" int peek_22(const volatile char *at) { return at[8]; }
    int checked(const volatile char *at);
    int main(int, char **words) {
      char *block = new char[8];
      switch (*words[1]) {
        case '1': peek_1(block); break;
        case '2': peek_22(block); break;
        case 'a': checked(table_a); break;
        case 'b': checked(table_b); break;
        case 't': checked(blob.bytes); break;
        case 's': checked(literal); break;
      }
      delete[] block;
    }
"""
OTHER = "int checked(const volatile char *at) { return at[8]; }"
V1 = "#!special-case-list-v1\n"
LISTS = {
    "fun:peek_{1,3}\nglobal:table_{b,c}\ntype:Blob": "1bt",
    "[{thread,address}]\nfun:peek_[0-9]\n[thread]\nfun:*\nglobal:*\n[[a]dd*]\nglobal:*_a": "1a",
    "global:*=init\nsrc:*=init\nsource:*\ntype:Blob=init": "",
    "src:main.cpp": "12abts",
    "src:*/main.cpp": "",
    V1 + "[address|memory]\nfun:peek_[0-9]{2}\nglobal:table_(a|c)": "2a",
}


def unchecked(*compiler):
    sources = write("main.cpp", PROGRAM).name, write("other.cpp", OTHER).name
    succeed(*compiler, "-w", "-fsanitize=address", "-fsanitize-ignorelist=list", *sources)
    runs = {each: run("./a.out", each, ASAN_OPTIONS="symbolize=0") for each in "12abts"}
    return "".join(each for each, done in runs.items() if done.returncode == 0)


@pytest.mark.parametrize(("rules", "expected"), LISTS.items(), ids=range(len(LISTS)))
def test_list(rules, expected):
    write("list", rules)
    assert unchecked(CXX) == expected


def test_exceptions_are_as_this_clang_has_them():
    write("list", "fun:peek_*\nfun:peek_22=sanitize\nglobal:table_*\nglobal:*_b=sanitize")
    assert unchecked(CXX) == unchecked(*CLANGXX)


@pytest.mark.full
@pytest.mark.parametrize(("rules", "expected"), LISTS.items(), ids=range(len(LISTS)))
def test_clang_agrees(rules, expected):
    write("list", rules)
    assert unchecked(*CLANGXX) == expected


def test_each_list_has_its_own_form():
    write("list", V1 + "fun:peek_(1|3)")
    assert unchecked(CXX, f"-fsanitize-ignorelist={write('globs', 'global:table_{a,c}')}") == "1a"


def test_bad_regular_expression():
    flag = f"-fsanitize-ignorelist={write('list', V1 + 'fun:peek_(1')}"
    assert_refused(run(CXX, "-c", flag, write("a.cpp", "")), "list:2", "regular expression")


@pytest.mark.parametrize(
    ("rules", "is_covered"),
    [
        ("[{address,thread}]\nfun:{peek,poke}", True),
        ("src:*.d\nfun:app.peek=sanitize", False),
        ("fun:peek=init\n[thread]\nfun:peek", False),
        (V1 + "[address|thread]\nfun:_D3app[0-9]+peek*", True),
    ],
)
def test_rules_for_d(rules, is_covered):
    lists = ignore.read_lists([Path(write("list", rules))])
    assert ignore.covers_d_symbol(lists, "address", "fun", "_D3app4peekFZv", "app.d") == is_covered
