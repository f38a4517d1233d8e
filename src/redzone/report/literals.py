"""Blanks the string literals in source text.

A death test matches a pattern against stderr, and that pattern stands on the very line that a
report quotes. Were it shown, every such test would pass.
"""

import re

# Whatever may hold a quote is matched too, so that the quote starts no literal.
_TOKENS = rb"""
    //(?:\\\r?\n|[^\n])* | /\*.*?\*/
  | (?:u8|[uUL])?R"(?P<fence>[^\s()\\]{0,16})\((?P<raw>.*?)(?:\)(?P=fence)"|\Z)
  | \d(?:'?\w)* | \w+ | '(?:\\.|[^\\'\n]){1,10}'
  | "(?P<plain>(?:\\\r?\n|\\.|[^\\"\n])*)"?
"""
_TOKENS_OF_D = rb"""
    /\+.*?\+/ | `(?P<ticked>[^`]*)`? | r"(?P<verbatim>[^"]*)"? | "(?P<long>(?:\\.|[^\\"])*)"? |
"""
_DOTS = bytes(byte if byte in b"\t\r\n" else ord(".") for byte in range(256))


def without_literals(source: bytes, file: str) -> bytes:
    """Each byte of a literal's contents becomes a dot, so lines and columns stay as they are."""

    def blanked(token: re.Match[bytes]) -> bytes:
        if not token.lastgroup:
            return token[0]
        start, end = token.span(token.lastgroup)
        contents = source[start:end].translate(_DOTS)
        return source[token.start() : start] + contents + source[end : token.end()]

    tokens = _TOKENS_OF_D * file.endswith((".d", ".di")) + _TOKENS
    return re.sub(tokens, blanked, source, flags=re.VERBOSE | re.DOTALL)
