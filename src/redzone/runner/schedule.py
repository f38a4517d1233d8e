"""Which tests run, and when each may start."""

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import replace
from typing import TypeVar

from redzone.errors import RedzoneError
from redzone.runner.suites.base import Test

T = TypeVar("T")


def with_distinct_names(tests: list[Test]) -> list[Test]:
    seen: Counter[str] = Counter()

    def renamed(test: Test) -> Test:
        seen[test.name] += 1
        return (
            replace(test, name=f"{test.name} #{seen[test.name]}") if seen[test.name] > 1 else test
        )

    return [*map(renamed, tests)]


def matching(tests: list[Test], patterns: list[str]) -> list[Test]:
    return [t for t in tests if not patterns or any(_matches(each, t.name) for each in patterns)]


def of_shard(tests: list[Test], index: int, count: int) -> list[Test]:
    """Dealt out in the order of their names. `index` counts from 0."""
    return sorted(tests, key=lambda test: test.name)[index % count :: count]


def with_fixtures(chosen: list[Test], tests: list[Test]) -> list[Test]:
    by_name = {test.name: test for test in tests}
    names, pending = {test.name for test in chosen}, [*chosen]
    while pending:
        test = pending.pop()
        added = (test.setups | test.cleanups) - names
        names |= added
        pending += (by_name[name] for name in added)
    return [by_name[name] for name in sorted(names)]


def run_in_order(
    tests: list[Test], run: Callable[[Test], T], pool: Executor, jobs: int
) -> Iterator[T]:
    """Yields each answer as it comes, before any test that must wait for it has started."""
    waiting = {test.name: test for test in tests}
    unfinished = {*waiting}
    running: dict[Future[T], Test] = {}

    def may_start(test: Test) -> bool:
        is_due = all(name == test.name or name not in unfinished for name in test.after)
        return is_due and not any(
            test.is_serial or other.is_serial or test.locks & other.locks
            for other in running.values()
        )

    while unfinished:
        while len(running) < jobs and (test := next(filter(may_start, waiting.values()), None)):
            running[pool.submit(run, waiting.pop(test.name))] = test
        if not running:
            raise RedzoneError(f"these tests wait for each other: {', '.join([*waiting][:10])}.")
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            unfinished.remove(running.pop(future).name)
            yield future.result()


def _matches(pattern: str, name: str) -> bool:
    """A substring, where * is any text, and ^ and $ tie it to the start and to the end."""
    start, end = "\0" * pattern.startswith("^"), "\0" * pattern.endswith("$")
    parts = f"{start}{pattern.removeprefix('^').removesuffix('$')}{end}".split("*")
    text, position = f"\0{name}\0", 0
    for part in parts:
        if (position := text.find(part, position)) < 0:
            return False
        position += len(part)
    return True
