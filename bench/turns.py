"""Compares the CPU time of commands on a machine whose speed comes and goes.

    python bench/turns.py './native' './checked' [--rounds 3]

A shared machine can be half as fast for seconds at a time, so that even the fastest of five runs
misleads. Here the commands run side by side, but only one at a time, in turns of some tens of
milliseconds. Each turn is in proportion to its command's length, so all meet the same conditions
from start to end. A first round finds those lengths, and does not count.
"""

import argparse
import os
import select
import shlex
import signal
import statistics
import subprocess

SHORTEST_TURN = 0.025  # seconds, after which to refill the caches is a small part


def one_round(commands: list[list[str]], lengths: list[float]) -> list[float]:
    running, costs = {}, {}
    for number, command in enumerate(commands):
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, process_group=0)
        os.killpg(process.pid, signal.SIGSTOP)
        running[number] = process, os.pidfd_open(process.pid)
    while running:
        for number, (process, ending) in [*running.items()]:
            os.killpg(process.pid, signal.SIGCONT)
            turn = SHORTEST_TURN * lengths[number] / min(lengths)
            if not select.select([ending], [], [], turn)[0]:
                os.killpg(process.pid, signal.SIGSTOP)
                continue
            _, process.returncode, usage = os.wait4(process.pid, 0)
            if process.returncode:
                raise SystemExit(f"{shlex.join(commands[number])} has failed.")
            costs[number] = usage.ru_utime + usage.ru_stime
            os.close(ending)
            del running[number]
    return [costs[number] for number in range(len(commands))]


def ratios(commands: list[list[str]], rounds: int) -> list[list[float]]:
    """For each command, its time over the first one's in each round."""
    lengths, results = [1.0] * len(commands), []
    for _ in range(rounds + 1):
        lengths = one_round(commands, lengths)
        results.append([length / lengths[0] for length in lengths])
    return [[*each] for each in zip(*results[1:], strict=True)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("commands", nargs="+")
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    found = ratios([*map(shlex.split, given.commands)], given.rounds)
    for command, each in zip(given.commands, found, strict=True):
        print(f"{statistics.median(each):6.2f}  ({min(each):.2f} to {max(each):.2f})  {command}")
