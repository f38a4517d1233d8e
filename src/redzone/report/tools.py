"""Keeps a program such as llvm-symbolizer running, as its start costs more than many answers."""

import contextlib
import os
import select
import shutil
import subprocess
import weakref
from functools import lru_cache

_PATIENCE = 120  # seconds, for one answer
_MOST_RUNNING = 16


class _Tool:
    """A program that answers each line of its input at once."""

    def __init__(self, command: tuple[str, ...]) -> None:
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self._end = weakref.finalize(self, _stop, self._process)

    def answer(self, question: str, ending: bytes) -> str | None:
        """None once the program has failed."""
        questions, answers = self._process.stdin, self._process.stdout
        if not (self._end.alive and questions and answers):
            return None
        answer = b""
        with contextlib.suppress(OSError):
            questions.write(f"{question}\n".encode(errors="replace"))
            questions.flush()
            while select.select([answers], [], [], _PATIENCE)[0]:
                if not (more := os.read(answers.fileno(), 2**16)):
                    break
                if (answer := answer + more).endswith(ending):
                    return answer.removesuffix(ending).decode(errors="replace")
        self._end()
        return None


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(OSError), process:
        process.kill()


@lru_cache(_MOST_RUNNING)
def _tool(command: tuple[str, ...], version: object) -> _Tool | None:
    return _Tool(command) if shutil.which(command[0]) else None


def ask(
    command: tuple[str, ...], questions: list[str], *, ending: bytes = b"\n", version: object = None
) -> list[str]:
    """One answer for each question, or fewer if the program fails: a report can do without names.

    A new `version` starts it anew, for when a file that it has read has changed.
    """
    answers = []
    for question in questions:
        tool = _tool(command, version)
        if not tool or (answer := tool.answer(question, ending)) is None:
            break
        answers.append(answer)
    return answers


def stop_all() -> None:
    _tool.cache_clear()
