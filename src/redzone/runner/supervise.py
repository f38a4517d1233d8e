"""Runs a checked program for `run` and `exec`."""

import os
import shutil
import signal
import subprocess
import tempfile

from redzone.report.reporter import explain
from redzone.toolchain.find import find_toolchain
from redzone.toolchain.machines import emulated, host, machine_of

_FROM_TERMINAL = signal.SIGINT, signal.SIGQUIT  # the program gets these itself
_HANDED_ON = signal.SIGTERM, signal.SIGHUP


def run_program(command: list[str], variables: dict[str, str]) -> int:
    """Returns its status as a shell would."""
    if (machine := machine_of(shutil.which(command[0]) or command[0])) != host():
        command, variables = emulated(machine, command, variables), {}
    # A program that has sandboxed itself cannot start the reporter, and leaves its records here.
    with tempfile.TemporaryFile("a+b") as records:
        fd = records.fileno()
        os.set_inheritable(fd, True)
        variables = variables | {"REDZONE_RECORDS": f"{fd}:{os.fstat(fd).st_ino}"}
        variables["REDZONE_CHECK_RULES"] = "1"  # a bad line shows now, not at the first leak
        status = _run_with_signals(command, os.environ | variables)
        records.seek(0)
        if unexplained := records.read():
            explain(unexplained, find_toolchain().tool("llvm-symbolizer"))
    return status if status >= 0 else 128 - status


def _run_with_signals(command: list[str], environment: dict[str, str]) -> int:
    """The program decides whether a signal ends it. One may come while it is being started."""
    early: list[int] = []
    for number in (*_FROM_TERMINAL, *_HANDED_ON):
        if signal.getsignal(number) != signal.SIG_IGN:  # which the program is to inherit
            signal.signal(number, lambda received, _: early.append(received))
    with subprocess.Popen(command, env=environment, close_fds=False) as program:
        for number in _FROM_TERMINAL:
            signal.signal(number, signal.SIG_IGN)
        for number in _HANDED_ON:
            signal.signal(number, lambda received, _: program.send_signal(received))
        for received in early:
            program.send_signal(received)
    return program.returncode
