"""Prints what Meson's introspection leaves out. `meson runpython` runs it, in Meson's own Python.

meson_tests.py BUILD_FOLDER [SETUP]
"""

import json
import os
import pickle
import sys
from importlib import import_module
from pathlib import Path
from typing import Any


def _describe(test: Any, setups: dict[str, Any], name: str) -> dict[str, object]:
    setup = setups.get(name if ":" in name else f"{test.project_name}:{name}")
    variables = setup.env.get_env(dict(os.environ)) if setup else dict(os.environ)
    variables = test.env.get_env(variables)
    excluded = set(getattr(setup, "exclude_suites", None) or ())
    suites = {part for suite in test.suite for part in (suite, *suite.split(":"))}
    return {
        "should_fail": getattr(test, "expected_fail", False) or getattr(test, "should_fail", False),
        "variables": {key: value for key, value in variables.items() if os.getenv(key) != value},
        "wrapper": getattr(setup, "exe_wrapper", None) or [],
        "multiplier": getattr(setup, "timeout_multiplier", 1),
        "is_excluded": bool(excluded & suites),
    }


if __name__ == "__main__":
    folder, *chosen = sys.argv[1:]
    build = import_module("mesonbuild.build").load(folder)
    tests = pickle.loads(Path(folder, "meson-private", "meson_test_setup.dat").read_bytes())
    name = "".join(chosen) or build.test_setup_default_name or ""
    described = [_describe(test, build.test_setups, name) for test in tests]
    print(json.dumps({"setups": [*build.test_setups], "tests": described}))
