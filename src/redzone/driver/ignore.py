"""Ignore lists: what to leave unchecked.

clang applies them, so they mean what they mean to it. It gets a copy of each, tidied and with the
further spellings that we allow. LDC applies none, so for D they are matched here.
"""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from redzone.instrument.source import is_d_symbol
from redzone.rules import Line, lines_of, read_text

_FILE_KINDS = ("src", "mainfile")
_KINDS = ("fun", *_FILE_KINDS, "global", "type")
_OF_OTHER_TOOLS = ("source", "section", "!fun", "!src")  # which read lists of this form too
_HEADER = re.compile(r"#!special-case-list-v(\d+)")
_QUALIFIED_NAME = re.compile(r"[A-Za-z_]\w*(::[A-Za-z_]\w*)*", re.ASCII)
_BRACES = re.compile(r"(?<!\\)\{([^{}]*,[^{}]*)}")


class Rule(NamedTuple):
    section: str  # a pattern for the sanitizers that it is for
    kind: str
    pattern: str
    category: str  # such as init, or sanitize for an exception


class IgnoreList(NamedTuple):
    header: str  # the first line, if that names a version of the format
    rules: list[Rule]
    folder: str

    @property
    def has_regexes(self) -> bool:
        """The first version has them in place of globs."""
        return self.header.endswith("-v1")

    def matches(self, pattern: str, name: str) -> bool:
        if self.has_regexes:
            return bool(re.fullmatch(pattern.replace("*", ".*"), name))
        return any(fnmatchcase(name, glob) for glob in _plain_globs(pattern))


def read_lists(paths: list[Path]) -> list[IgnoreList]:
    return [*map(_read_list, paths)]


def _read_list(path: Path) -> IgnoreList:
    text = read_text(path, "ignore list")
    header = _HEADER.match(text)
    listed = IgnoreList(header[0] if header else "", [], os.path.dirname(os.path.abspath(path)))
    section = "*"
    for line in lines_of(text, str(path)):
        if not line.text.startswith("["):
            listed.rules.append(Rule(section, *_rule(line, listed)))
        elif line.text.endswith("]"):
            section = _checked("".join(line.text[1:-1].lower().split()), line, listed)
        else:
            raise line.error("write a section as in [address]")
    return listed


def _rule(line: Line, listed: IgnoreList) -> tuple[str, str, str]:
    kind, rest = line.split("fun:legacy_copy or src:vendor/*")
    pattern, _, category = (part.strip() for part in rest.partition("="))
    if kind not in _KINDS + _OF_OTHER_TOOLS:
        raise line.error(f"a rule starts with one of {', '.join(f'{k}:' for k in _KINDS)}")
    return kind, _checked(pattern, line, listed), category


def _checked(pattern: str, line: Line, listed: IgnoreList) -> str:
    """clang's own complaint would name our copy of the list."""
    if listed.has_regexes:
        # Python has no classes such as [[:digit:]], and warns of them.
        plain = re.sub(r"\[:\w+:]", "x", pattern).replace("*", ".*")
        try:
            re.compile(plain or "(")
        except re.error:
            raise line.error("that is not a whole regular expression") from None
    elif not pattern or re.search(
        r"[\[{\\]", _BRACES.sub("", re.sub(r"\\.|\[.[^]]*]", "", pattern))
    ):
        raise line.error("that is not a whole glob")
    return pattern


def for_clang(listed: IgnoreList, source: str) -> str:
    """The list to compile `source` with. The order stays, since the last match decides."""
    lines, section = [listed.header], "*"
    for rule in listed.rules:
        if rule.section != section:
            lines.append(f"[{(section := rule.section)}]")
        category = rule.category and f"={rule.category}"
        lines += (f"{rule.kind}:{each}{category}" for each in _spellings(listed, rule, source))
    return "".join(f"{line}\n" for line in lines)


def _spellings(listed: IgnoreList, rule: Rule, source: str) -> list[str]:
    """clang knows a function by its mangled name only, and a file as its path was typed."""
    others = []
    if rule.kind in ("fun", "global") and _QUALIFIED_NAME.fullmatch(rule.pattern):
        *scopes, last = (f"{len(name)}{name}" for name in rule.pattern.split("::"))
        if scopes:
            others = _plain_globs(f"_ZN{{,K}}{''.join(scopes)}{{,L}}{last}[EIB]*")
        else:
            others = [f"_Z{last}*", f"_ZL{last}*", f"_ZN12_GLOBAL__N_1{last}[EIB]*"]
    elif rule.kind in _FILE_KINDS and not listed.has_regexes:
        from_list = os.path.normpath(os.path.join(_escaped(listed.folder), rule.pattern))
        is_named = listed.matches(from_list, os.path.abspath(source))
        others = [from_list, *[_escaped(source)] * is_named]
    return [*dict.fromkeys([rule.pattern, *others])]


def _escaped(path: str) -> str:
    return re.sub(r"[][*?{}=\\]", "?", path)


def _plain_globs(pattern: str) -> list[str]:
    """For fnmatch, which has no braces, no backslash and no `[^`."""
    if braces := _BRACES.search(pattern):
        before, after = pattern[: braces.start()], pattern[braces.end() :]
        return [g for choice in braces[1].split(",") for g in _plain_globs(before + choice + after)]
    return [re.sub(r"\\(.)", r"[\1]", pattern.replace("[^", "[!"))]


def covers_d_symbol(
    lists: list[IgnoreList], sanitizer: str, kind: str, symbol: str, source: str
) -> bool:
    """`kind` is fun or global. As in clang, the last rule that matches decides."""

    def names_it(listed: IgnoreList, rule: Rule) -> bool:
        if rule.kind in _FILE_KINDS:
            return any(listed.matches(each, source) for each in _spellings(listed, rule, source))
        globs = [] if listed.has_regexes else _plain_globs(rule.pattern)
        return rule.kind == kind and (
            listed.matches(rule.pattern, symbol) or any(is_d_symbol(symbol, g) for g in globs)
        )

    categories = [
        rule.category
        for listed in lists
        for rule in listed.rules
        if rule.category in ("", "sanitize")
        and listed.matches(rule.section, sanitizer)
        and names_it(listed, rule)
    ]
    return categories[-1:] == [""]
