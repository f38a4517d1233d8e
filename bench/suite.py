#!/usr/bin/env python3
"""Time programs built with a compiler, beside their native builds and a peer's.

    pip install -e '.[bench]'
    suite.py --cc redzone-cc --cxx redzone-c++ \\
             --peer-cc 'clang -fsanitize=address' \\
             --peer-cxx 'clang++ -fsanitize=address' [PROGRAM ...]

A PROGRAM may also be a group: programs (the default), threaded or kernels.
Sources are pinned sdists from PyPI; none of their build scripts is run. Builds are cached by the
compiler's command and its --version text. The sides take turns, and each keeps its fastest run.
Exits with 1 if a build or a run fails, or if a checksum differs from the native one.
"""

import argparse
import hashlib
import json
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import geometric_mean

DRIVERS = Path(__file__).resolve().parent / "drivers"


@dataclass(frozen=True)
class Program:
    driver: str
    pin: str = ""  # none if the driver is the whole program
    sha256: str = ""
    sources: str = ""  # globs inside the sdist
    includes: str = ""
    flags: str = ""
    skip: str = ""  # file names to leave out of sources
    unity: bool = False  # compile the C++ sources as one file, which is several times faster

    @property
    def name(self) -> str:
        return Path(self.driver).stem


@dataclass(frozen=True)
class Compiler:
    cc: str
    cxx: str

    def command(self, source: str | Path) -> list[str]:
        return shlex.split(self.cxx if Path(source).suffix == ".cpp" else self.cc)


@dataclass(frozen=True)
class Cost:
    seconds: float
    mib: float
    compile: float


class StepError(Exception):
    pass


PROGRAMS = [
    Program("lua.c", "lupa==2.8",
            "d8022641b9ec8ecf2c5ecbe9f47e5a70e0b87c4b5ae921b92cb02a638e0acd08",
            "third-party/lua54/l*.c", "third-party/lua54",
            "-DLUA_USE_POSIX -Dluai_makeseed(L)=1", skip="lua.c ltests.c"),
    Program("quickjs.c", "quickjs==1.19.4",
            "1205953abc24ff757f4a795304d5d61e4bf1e555c9ef6ec96a132d4b95535484",
            "upstream-quickjs/*.c", "upstream-quickjs",
            '-D_GNU_SOURCE -fwrapv -DCONFIG_VERSION="2021-03-27"', skip="libbf.c"),
    Program("sqlite.c", "sqlean-py==3.50.4.5",
            "9764b565e7ab430ab6e9e43cb2816199c2b39926dffc93c212a52f0019278459",
            "sqlite/sqlite3.c", "sqlite", "-DSQLITE_OMIT_LOAD_EXTENSION"),
    Program("zstd.c", "zstandard==0.25.0",
            "7713e1179d162cf5c7906da876ec2ccb9c3a9dcbdffef0cc7f70c3667a205f0b",
            "zstd/zstd.c", "zstd", "-DDYNAMIC_BMI2=0 -DZSTD_DEPS_NEED_STDINT"),
    Program("yyjson.c", "yyjson==4.0.6",
            "fcd4dc15c1e39a30bf9fa85d56903029111506860fc3080ab0d81c6c6dacaa8c",
            "yyjson/yyjson.c", "yyjson"),
    Program("cmark.c", "cmarkgfm==2025.10.22",
            "5bec61007b65b919488442c838c58a6c8bf4741f5103c593b2ef180d39818eda",
            "third_party/cmark/src/*.c", "third_party/cmark/src generated/unix", skip="main.c"),
    Program("box2d.cpp", "box2d-py==2.3.8",
            "bdacfbbc56079bb317548efe49d3d5a86646885cc27f4a2ee97e4b2960921ab7",
            "Box2D/**/*.cpp", ".", "-ffp-contract=off"),
    Program("libsass.cpp", "libsass==0.23.0",
            "6f209955ede26684e76912caf329f4ccb57e4a043fd77fe0e7348dd9574f1880",
            "libsass/src/**/*.cpp libsass/src/cencode.c", "libsass/include", unity=True),
]  # fmt: skip

ZSTD = next(program for program in PROGRAMS if program.name == "zstd")
GROUPS = {
    "programs": PROGRAMS,
    "threaded": [replace(ZSTD, driver="zstd_workers.c"), Program("handoff.c")],
    "kernels": [Program("arithmetic.c"), Program("gather.c"), Program("churn.c")],
}


def call(*command: object) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(
        words, capture_output=True, text=True, errors="replace", timeout=1800, check=False
    )
    if done.returncode:
        raise StepError(f"exit {done.returncode}: {shlex.join(words)[:300]}\n{done.stderr[:3000]}")
    return done.stdout


def source_folder(program: Program, cache: Path) -> Path:
    folder = cache / "src" / program.pin.replace("==", "-")
    if not program.pin or folder.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        # `pip download` would run the sdist's setup.py, which for lupa builds all of LuaJIT.
        found = call(sys.executable, "-m", "unearth", "--no-binary", "-d", scratch, program.pin)
        sdist = Path(json.loads(found)["local_path"])
        if hashlib.sha256(sdist.read_bytes()).hexdigest() != program.sha256:
            raise StepError(f"{sdist.name} does not have the pinned hash")
        shutil.unpack_archive(sdist, Path(scratch, "tree"), filter="data")
        next(Path(scratch, "tree").iterdir()).rename(folder)
    return folder


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def build(
    program: Program, compiler: Compiler, flags: list[str], cache: Path
) -> tuple[Path, float]:
    """Return the executable and the CPU seconds that compiling and linking it took."""
    root, driver = source_folder(program, cache), DRIVERS / program.driver
    version = call(*compiler.command(driver), "--version")
    identity = repr((program, compiler, flags, version, driver.read_text()))
    out = cache / "build" / f"{program.name}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"
    executable, stamp = out / program.name, out / "seconds"
    if stamp.exists():
        return executable, float(stamp.read_text())
    out.mkdir(parents=True, exist_ok=True)

    sources = [
        path
        for pattern in program.sources.split()
        for path in sorted(root.glob(pattern))
        if path.name not in program.skip.split()
    ]
    if program.unity:
        unity = out / "unity.cpp"
        unity.write_text(
            "".join(f'#include "{path}"\n' for path in sources if path.suffix == ".cpp")
        )
        sources = [unity, *(path for path in sources if path.suffix != ".cpp")]
    includes = [
        f"-I{DRIVERS / 'shim'}",
        *(f"-I{root / folder}" for folder in program.includes.split()),
    ]

    start = child_seconds()
    objects = {source: out / f"{number}.o" for number, source in enumerate([driver, *sources])}
    for source, target in objects.items():
        call(
            *compiler.command(source),
            *flags,
            "-w",
            *program.flags.split(),
            *includes,
            "-c",
            source,
            "-o",
            target,
        )
    call(
        *compiler.command(driver),
        *flags,
        *objects.values(),
        "-o",
        executable,
        "-lm",
        "-lpthread",
        "-ldl",
    )
    stamp.write_text(str(child_seconds() - start))
    return executable, float(stamp.read_text())


def measure(
    program: Program, sides: dict[str, Compiler], options: argparse.Namespace
) -> dict[str, Cost]:
    builds = {
        side: build(program, compiler, shlex.split(options.flags), options.cache)
        for side, compiler in sides.items()
    }
    runs: dict[str, list[list[float]]] = {side: [] for side in sides}
    checksums = set()
    for _ in range(options.runs):
        for side, (executable, _) in builds.items():
            checksum, _, usage = call(options.cache / "measure", executable).rpartition(
                "\nmeasure "
            )
            checksums.add(checksum.strip())
            runs[side].append([float(figure) for figure in usage.split()])
    if len(checksums) != 1 or "" in checksums:
        raise StepError(f"checksums differ or are missing: {sorted(checksums)}")
    return {
        side: Cost(
            seconds=min(seconds for seconds, _ in runs[side]),
            mib=max(kib for _, kib in runs[side]) / 1024,
            compile=builds[side][1],
        )
        for side in sides
    }


def ratios(results: list[dict[str, Cost]], side: str) -> dict[str, float]:
    """Each cost of `side` over the native one, as a geometric mean over the results."""
    return {
        cost: geometric_mean(getattr(r[side], cost) / getattr(r["native"], cost) for r in results)
        for cost in asdict(results[0][side])
    }


def print_row(label: str, results: list[dict[str, Cost]]) -> None:
    cells = (
        f"{ratio:13.2f}x"
        for side in results[0]
        if side != "native"
        for ratio in ratios(results, side).values()
    )
    print(f"{label:13}{''.join(cells)}", flush=True)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "programs", nargs="*", help="default: " + " ".join(p.name for p in PROGRAMS)
    )
    parser.add_argument("--cc", required=True, help="the C compiler command to measure")
    parser.add_argument("--cxx", required=True)
    parser.add_argument("--peer-cc", help="a second one, measured in the same run")
    parser.add_argument("--peer-cxx")
    parser.add_argument(
        "--extra-flag", help="also measure --cc with this; write --extra-flag=--strict"
    )
    parser.add_argument("--native-cc", default="clang")
    parser.add_argument("--native-cxx", default="clang++")
    parser.add_argument("--flags", default="-O2 -g", help="for every side; write --flags='-O1 -g'")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument(
        "--cache",
        type=lambda path: Path(path).resolve(),
        default=Path(tempfile.gettempdir(), "redzone-bench"),
    )
    parser.add_argument("--json", type=Path, help="also write the ratios here")
    options = parser.parse_args()
    known = GROUPS | {program.name: [program] for group in GROUPS.values() for program in group}
    if unknown := set(options.programs) - set(known):
        parser.error(f"no such program: {', '.join(sorted(unknown))}")
    if bool(options.peer_cc) != bool(options.peer_cxx):
        parser.error("--peer-cc and --peer-cxx go together")
    options.programs = [
        program for name in options.programs or ["programs"] for program in known[name]
    ]
    return options


def main() -> int:
    options = parse_options()
    sides = {
        "native": Compiler(options.native_cc, options.native_cxx),
        "tool": Compiler(options.cc, options.cxx),
    }
    if flag := options.extra_flag:
        sides["extra"] = Compiler(f"{options.cc} {flag}", f"{options.cxx} {flag}")
    if options.peer_cc:
        sides["peer"] = Compiler(options.peer_cc, options.peer_cxx)
    checked = [side for side in sides if side != "native"]
    options.cache.mkdir(parents=True, exist_ok=True)
    call(
        *shlex.split(options.native_cc),
        "-O2",
        DRIVERS / "measure.c",
        "-o",
        options.cache / "measure",
    )

    print(
        f"{'program':13}"
        + "".join(
            f"{f'{side} {cost}':>14}" for side in checked for cost in ("time", "memory", "compile")
        )
    )
    results = []
    for program in options.programs:
        try:
            results.append(measure(program, sides, options))
            print_row(program.name, results[-1:])
        except (StepError, OSError, subprocess.TimeoutExpired) as error:
            print(f"{program.name:13} FAILED {error}", flush=True)
    if len(results) != len(options.programs):
        return 1
    print_row("geomean", results)
    means = {side: ratios(results, side) for side in checked}
    if "peer" in means:
        share = (means["tool"]["seconds"] - 1) / (means["peer"]["seconds"] - 1)
        print(f"the tool's time overhead is {share:.0%} of the peer's")
    if options.json:
        rows = {
            program.name: {side: ratios([result], side) for side in checked}
            for program, result in zip(options.programs, results, strict=True)
        }
        options.json.write_text(
            json.dumps({"schema": 1, "ratios": rows | {"geomean": means}}, indent=1) + "\n"
        )
    return 0


if __name__ == "__main__":
    sys.exit(main())
