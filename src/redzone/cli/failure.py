"""Ends a command: a failure becomes one line on stderr, never a traceback."""

import errno
import signal
import sys
from collections.abc import Callable
from types import FrameType
from typing import NoReturn

from redzone.errors import RedzoneError


def exit_with(command: Callable[[], int], *, on_failure: int = 1) -> NoReturn:
    # As exceptions, these let temporary files and partial outputs be removed.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _raise_exit)
    try:
        sys.exit(command())
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except RedzoneError as error:
        message = str(error)
    except MemoryError:
        message = "out of memory. If `ulimit -v` is set, lift it."
    except OSError as error:
        message = (
            ": ".join(str(part) for part in (error.filename, error.strerror or error) if part) + "."
        )
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            message += " Make room for the output, and in the temporary folder (TMPDIR)."
    printable = "".join(c if c.isprintable() or c == "\n" else "?" for c in message)
    print(f"redzone: error: {printable}", file=sys.stderr)
    sys.exit(on_failure)


def _raise_exit(number: int, _: FrameType | None) -> NoReturn:
    sys.exit(128 + number)
