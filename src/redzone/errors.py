"""How failures and warnings reach users."""

import sys

OWN_FAILURE = 125  # the status when we cannot go on, where other statuses are a program's


class RedzoneError(Exception):
    """Something that the user can put right. The message says what, and how."""


def printable(text: str) -> str:
    """File names, symbols and source text must not be able to drive the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def warn(message: str) -> None:
    print(f"redzone: warning: {printable(message)}", file=sys.stderr)


def unsupported_target(triple: str) -> RedzoneError:
    return RedzoneError(
        f"cannot check code for {triple}. Build for x86_64-linux-gnu or aarch64-linux-gnu."
    )
