"""Running `redzone test`, and reading what it wrote."""

import json
from pathlib import Path

from support import REDZONE, run, write

PASSES = "int main(void) { return 0; }"
FAILS = "int main(void) { return 3; }"


def redzone_test(*arguments, **variables):
    """The finished process, with the file of its results as `results`."""
    Path("results.json").unlink(missing_ok=True)
    done = run(REDZONE, "test", "--json=results.json", *arguments, **variables)
    assert "Traceback" not in done.stderr, done.stderr
    done.results = json.loads(Path("results.json").read_text()) if done.returncode < 2 else None
    return done


def outcomes(results, mode="address"):
    return {r["test"]: r["outcome"] for r in results["results"] if r["mode"] == mode}


def kinds_by_test(results):
    return {
        (test["name"], test["mode"]): finding["error"]
        for finding in results["findings"]
        for test in finding["tests"]
    }


def cmake_project(lists, **sources):
    """In the folder `project`. Each source becomes a program of its name."""
    programs = "".join(f"add_executable({name} {name}.c)\n" for name in sources)
    languages = "C" if sources else "NONE"
    start = f"cmake_minimum_required(VERSION 3.22)\nproject(p {languages})\nenable_testing()\n"
    write("project/CMakeLists.txt", start + programs + lists)
    for name, text in sources.items():
        write(f"project/{name}.c", text)
    return "project"


def shell_tests(**scripts):
    """Lines for CMake, which runs each script by sh."""
    return "".join(
        f"add_test(NAME {name} COMMAND sh -c [=[{script}]=])\n" for name, script in scripts.items()
    )
