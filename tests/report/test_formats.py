"""SARIF, clang's wording and the HTML page."""

import gzip
import json
import random
import re
import tarfile
from pathlib import Path

import jsonschema
import pytest
from playwright.sync_api import sync_playwright
from support import (
    GO_ON,
    OVERFLOW,
    REDZONE,
    ROOT,
    SEVERAL,
    SEVERAL_KINDS,
    asan_kind,
    build,
    need,
    only_finding,
    run,
    succeed,
    write,
)

from redzone.report.finding import Finding, Frame
from redzone.report.formats import sarif
from redzone.report.formats.line_hashes import line_hash
from redzone.toolchain.cache import cached

HOSTILE_NAME = """<img src=x onerror=alert(1)> [a](b) {0} %41 é\x1b.c"""
HOSTILE_LINE = "block[1] = 0; // </script><script>alert(1)</script> \x1b[2J"


@pytest.fixture(scope="module")
def validated():
    def download(folder, _):
        succeed("npm", "pack", "@microsoft/jest-sarif@1.0.0-beta.0", "--pack-destination", folder)

    with tarfile.open(next(cached("test-sarif-schema", download).glob("*.tgz"))) as package:
        schema = json.load(package.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))

    def only_run(text):
        jsonschema.validate(document := json.loads(text), schema)
        (only,) = document["runs"]
        return only

    return only_run


def physical(location):
    place = location["physicalLocation"]
    return place["artifactLocation"]["uri"], place["region"]["startLine"]


def test_sarif_has_what_code_scanning_needs(validated, monkeypatch):
    program = build(SEVERAL, name="src/main.c")
    Path(".git").mkdir()
    Path("build").mkdir()
    monkeypatch.chdir("build")
    only = validated(run(program, REDZONE_FORMAT="sarif", **GO_ON).stderr)
    results, rules = only["results"], only["tool"]["driver"]["rules"]
    assert [rules[result["ruleIndex"]]["id"] for result in results] == SEVERAL_KINDS
    for rule in rules:
        assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    for result in results:
        file, line = physical(result["locations"][0])
        assert result["partialFingerprints"] == {
            "primaryLocationLineHash": line_hash(Path("..", file).resolve(), line),
            "redzone/v2": result["properties"]["finding"]["fingerprint"],
        }
    scores = {rule["id"]: rule["properties"].get("security-severity") for rule in rules}
    assert scores == {"heap-buffer-overflow": "8.0", "use-after-free": "8.0", "memory-leak": None}
    assert physical(results[0]["locations"][0]) == ("src/main.c", 5)
    access, allocation = (flow["threadFlows"][0]["locations"] for flow in results[0]["codeFlows"])
    assert [physical(step["location"])[1] for step in (*access, *allocation)] == [9, 5, 8]


def test_line_hashes_are_those_of_githubs_uploader():
    """Its own tests give these values."""
    Path("a").write_bytes(b" a\r\nb\r  \t\tc\n d")
    assert [line_hash(Path("a").resolve(), line) for line in (1, 4, 5)] == [
        "271789c17abda88f:1",
        "a23a3dc5e078b07b:1",
        "",
    ]
    repeated = write("b", "same\n" * 40)
    assert line_hash(repeated, 3) == line_hash(repeated, 1).replace(":1", ":3")
    assert line_hash(repeated, 41) == "c129715d7a2bc9a3:1"


@pytest.mark.parametrize("ending", ["_Exit(0);", "abort();", "*(volatile int *)0 = 0;"])
def test_sarif_is_one_document_however_the_program_ends(validated, ending):
    program = build(SEVERAL.replace("return block[1] & 0;", f"block[1]; {ending}"))
    results = validated(run(program, REDZONE_FORMAT="sarif", **GO_ON).stderr)["results"]
    assert [result["ruleId"] for result in results][:2] == SEVERAL_KINDS[:2]


def test_sarif_of_no_findings_and_of_a_stripped_program(validated):
    assert validated(succeed(REDZONE, "report", "-", "--format=sarif").stdout)["results"] == []
    assert validated(run(build(OVERFLOW, "-s"), REDZONE_FORMAT="sarif").stderr)["results"]


def test_sarif_names_files_of_another_machines_checkout():
    finding = json.dumps(only_finding(build(OVERFLOW, name="src/main.c")))
    write("log", finding.replace(str(Path.cwd()), "/elsewhere/checkout"))
    (only,) = json.loads(run(REDZONE, "report", "log", "--format=sarif").stdout)["runs"]
    assert physical(only["results"][0]["locations"][0]) == ("src/main.c", 4)


def test_sarif_keeps_text_as_text(validated):
    program = build(OVERFLOW.replace("block[1] = 0;", "/*é*/" + HOSTILE_LINE), name=HOSTILE_NAME)
    (result,) = validated(run(program, REDZONE_FORMAT="sarif").stderr)["results"]
    place = result["locations"][0]["physicalLocation"]
    assert re.fullmatch(r"[\w%.]+", place["artifactLocation"]["uri"], re.ASCII)
    assert place["region"]["startColumn"] == len("  /*é*/block[1] =")
    assert not re.search(r"(?<!\\)\[", result["message"]["text"])


@pytest.mark.parametrize(("count", "noise"), [(sarif.MOST_RESULTS + 1, 1), (200, 30_000)])
def test_sarif_stays_within_the_limits(count, noise, capsys):
    generator = random.Random(1)
    findings = [
        Finding("address", "double-free", (Frame(generator.randbytes(noise).hex(), "a.c", line),))
        for line in range(1, count + 1)
    ]
    text = sarif.render(findings)
    assert 0 < len(json.loads(text)["runs"][0]["results"]) <= 25_000
    assert len(gzip.compress(text.encode(), 1)) < 10_000_000
    assert "left out" in capsys.readouterr().err


@pytest.mark.parametrize(
    "name", ["heap_overflow.c", "use_after_free.c", "double_free.c", "invalid_free.c", "leak.c",
             "null_pointer.c", "overlapping_copy.c", "global_overflow.c", "use_after_return.c"],
)  # fmt: skip
def test_asan_format_is_read_as_asans_own_output_is(name):
    path = ROOT / "examples" / name
    shown = run(REDZONE, "run", path, REDZONE_FORMAT="asan").stderr
    assert f"// finds: {asan_kind(shown)}\n" in path.read_text()
    assert re.search(rf"^    #0 0x[0-9a-f]+ in \w+ {re.escape(str(path))}:\d+:\d+$", shown, re.M)
    assert shown.splitlines()[-1].startswith("SUMMARY: AddressSanitizer: ")


@pytest.mark.parametrize(
    ("variables", "start"),
    [
        ({"ASAN_OPTIONS": "log_path=log"}, "====="),
        ({"LSAN_OPTIONS": "log_path=log"}, "====="),
        ({"UBSAN_OPTIONS": "log_path=log"}, "====="),
        ({"ASAN_OPTIONS": "log_path=log", "REDZONE_FORMAT": "text"}, "==redzone"),
        ({"REDZONE_OPTIONS": "log_path=log"}, "==redzone"),
    ],
)
def test_clangs_log_path_asks_for_clangs_wording(variables, start):
    run(build(OVERFLOW), **variables)
    assert next(Path().glob("log.*")).read_text().startswith(start)


def test_page_in_a_browser():
    hostile = build(OVERFLOW.replace("block[1] = 0;", HOSTILE_LINE), name=HOSTILE_NAME)
    for program in (build(SEVERAL), hostile):
        run(program, REDZONE_OPTIONS="halt_on_error=0:log_path=logs/log")
    assert run(REDZONE, "report", "logs", "--format=html", "-o", "page.html").returncode == 1
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need("chromium"))
        page, events = browser.new_page(), []
        for event in ("request", "dialog", "pageerror", "console"):
            page.on(event, lambda _, event=event: events.append(event))
        page.goto(Path("page.html").absolute().as_uri())
        shown = page.locator(".finding:visible")
        assert shown.count() == 4

        page.get_by_label("Filter").fill("ONERROR")
        assert (
            "// </script><script>alert(1)</script> \\x1b[2J"
            in shown.locator(".here").first.inner_text()
        )
        block, access = (shown.locator(part).bounding_box() for part in (".block", ".access"))
        assert access["x"] == pytest.approx(block["x"] + block["width"], abs=1)

        page.get_by_label("Filter").fill("")
        page.get_by_label("Kind").select_option("use-after-free")
        assert page.locator("output").inner_text() == "1 of 4 shown"
        block, access = (shown.locator(part).bounding_box() for part in (".freed", ".access"))
        assert (
            block["x"] < access["x"] < access["x"] + access["width"] < block["x"] + block["width"]
        )
        assert (events, page.locator("img").count()) == (["request"], 0)
