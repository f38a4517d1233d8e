"""`redzone test` on each kind of suite."""

import json
import re
from pathlib import Path

from support import AARCH64, OVERFLOW, need, run, succeed, write
from support.runner import (
    FAILS,
    PASSES,
    cmake_project,
    kinds_by_test,
    outcomes,
    redzone_test,
    shell_tests,
)

MAKEFILE = "CC = gcc\ncheck: unit\n\t./unit\nunit: unit.c\n\t$(CC) unit.c -o unit\n"


def test_ctest_properties_give_ctests_verdicts():
    need("cmake")
    cases = {
        "expected_failure": ("exit 1", "WILL_FAIL ON"),
        "unexpected_pass": ("true", "WILL_FAIL ON"),
        "says_it": ("echo all 3 good; exit 1", 'PASS_REGULAR_EXPRESSION "never;[0-9] good"'),
        "does_not_say_it": ("echo good", "PASS_REGULAR_EXPRESSION ^ood"),
        "braces": ("echo a{2}", "PASS_REGULAR_EXPRESSION a{2}"),
        "says_error": ("seq 400000; echo ERROR; seq 400000", "FAIL_REGULAR_EXPRESSION ERROR"),
        "skips": ("exit 9", "SKIP_RETURN_CODE 9"),
        "says_skip": ("echo SKIP; exit 1", "SKIP_REGULAR_EXPRESSION SKIP"),
        "disabled": ("false", "DISABLED ON"),
        "folder": ("test -f CMakeLists.txt", "WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}"),
        "variables": (
            'test "$A,$B,${HOME-none}" = x:1,2,none',
            'ENVIRONMENT "A=1;B=2" ENVIRONMENT_MODIFICATION "A=path_list_prepend:x;HOME=unset:"',
        ),
        "z_setup": ("sleep 0.2; touch ready", "FIXTURES_SETUP f"),
        "m_uses": ("test -f ready && touch used", "FIXTURES_REQUIRED f"),
        "a_cleanup": ("rm ready used", "FIXTURES_CLEANUP f"),
        "off_setup": ("false", "FIXTURES_SETUP g DISABLED ON"),
        "skipping_setup": ("exit 9", "FIXTURES_SETUP g SKIP_RETURN_CODE 9"),
        "runs_anyway": ("true", "FIXTURES_REQUIRED g"),
        "has_its_file": ("true", "REQUIRED_FILES CMakeCache.txt"),
        "lacks_its_file": ("true", "REQUIRED_FILES none"),
        "bad_change": ("true", "ENVIRONMENT_MODIFICATION A=append:1"),
        "given_longer": ("echo go; sleep 1.5", 'TIMEOUT 1 TIMEOUT_AFTER_MATCH "60;go"'),
        "b_later": ("rm first", "DEPENDS y_first"),
        "y_first": ("sleep 0.2; touch first", "LABELS slow"),
        **{f"lock{n}": ("mkdir l && sleep 0.2 && rmdir l", "RESOURCE_LOCK l") for n in range(3)},
    }
    lists = shell_tests(**{name: script for name, (script, _) in cases.items()})
    lists += "".join(f"set_tests_properties({n} PROPERTIES {p})\n" for n, (_, p) in cases.items())
    ours = outcomes(redzone_test(cmake_project(lists), "-j4").results)
    printed = run("ctest", "--test-dir", "project/.redzone/address/build").stdout
    words = {"Passed": "passed", "Skipped": "skipped", "Not Run (Disabled)": "skipped"}
    ctests = re.findall(r"Test +#\d+: (\w+) \.+[ *]+(.+?)  ", printed)
    assert ours == {name: words.get(verdict, "failed") for name, verdict in ctests}
    assert len(ours) == len(cases)
    chosen = outcomes(redzone_test("project", "-k", "^m_*s$").results)
    assert chosen == dict.fromkeys(["a_cleanup", "m_uses", "z_setup"], "passed")


def test_old_program_does_not_pass_for_one_that_did_not_build():
    need("cmake")
    lists = """
        add_test(NAME good COMMAND good)
        add_test(NAME edited COMMAND edited)
        add_test(NAME wrapped COMMAND env $<TARGET_FILE:edited>)
    """
    assert redzone_test(cmake_project(lists, good=PASSES, edited=PASSES)).returncode == 0
    object_ = next(Path("project/.redzone").rglob("good.c.o"))
    built = object_.stat().st_mtime_ns
    write("project/edited.c", "no longer C")
    assert outcomes(redzone_test("project").results) == {
        "(build)": "did not build", "good": "passed", "edited": "did not build",
        "wrapped": "did not build",
    }  # fmt: skip
    assert object_.stat().st_mtime_ns == built


def test_meson_project():
    need("meson")
    write("project/bug.c", OVERFLOW)
    write("project/fails.c", FAILS)
    write("project/meson.build", """
        project('p', 'c')
        bug = executable('bug', 'bug.c', build_by_default: false)
        fails = executable('fails', 'fails.c')
        sh = find_program('sh')
        path = environment()
        path.prepend('PATH', '/nowhere')
        test('bug', bug)
        test('same', bug, args: 'valid', suite: 'one')
        test('same', fails, suite: 'two')
        test('should fail', fails, should_fail: true)
        test('skips', sh, args: ['-c', 'exit 77'])
        test('variables', sh, args: ['-c', 'echo $PATH | grep ^/nowhere:'], env: path)
        test('tap', sh, args: ['-c', 'echo 1..1; echo not ok 1'], protocol: 'tap')
        test('slow', sh, args: ['-c', 'sleep 100'], timeout: 1)
    """)  # fmt: skip
    expected = {
        "bug": "finding", "p:one/same": "passed", "p:two/same": "failed", "should fail": "passed",
        "skips": "skipped", "variables": "passed", "tap": "failed", "slow": "timed out",
    }  # fmt: skip
    assert outcomes(redzone_test("project").results) == expected
    assert outcomes(redzone_test("project", "--mode=tag", AARCH64).results, "tag") == expected


def test_meson_protocols_give_mesons_verdicts():
    need("meson")
    tap, tap_fails = "protocol: 'tap'", "protocol: 'tap', should_fail: true"
    cases = {
        "hard_error": ("exit 99", "should_fail: true"),
        "z_first": ("sleep 0.2; touch first", "priority: 1, is_parallel: false"),
        "a_second": ("rm first", "priority: 0"),
        "whole": ("echo 1..2; echo ok 1; echo not ok >&2; printf ok", tap),
        "long": ("seq -f 'ok %.0f' 20000; echo 1..20000", tap),
        "stops_early": ("echo 1..2; echo ok 1", tap),
        "bails_out": ("echo ok 1; echo Bail out!", tap_fails),
        "known_failure": ('echo "not ok 1 # TODO later"', tap),
        "mended": ('echo "ok 1 # todo"', tap),
        "all_skipped": ('echo "ok 1 # SKIP"', tap),
        "no_plan": ("echo 1..0", tap),
        "should_fail": ("echo not ok", tap_fails),
        "should_have_failed": ("echo ok", tap_fails),
        "bad_status": ("echo ok; exit 77", tap),
    }
    lines = (
        f"test('{name}', find_program('sh'), args: ['-c', '''{script} '''], {keywords})\n"
        for name, (script, keywords) in cases.items()
    )
    write("project/meson.build", "project('p')\n" + "".join(lines))
    ours = outcomes(redzone_test("project", "-j4").results)
    build = Path("project/.redzone/address/build")
    run("meson", "test", "-C", build)
    mesons = map(json.loads, (build / "meson-logs/testlog.json").read_text().splitlines())
    words = {"OK": "passed", "EXPECTEDFAIL": "passed", "SKIP": "skipped"}
    assert ours == {
        re.split("[:/ ]", r["name"])[-1]: words.get(r["result"], "failed") for r in mesons
    }
    assert len(ours) == len(cases)


def test_meson_setups():
    need("meson")
    write("project/meson.build", """
        project('p')
        sh = find_program('sh')
        add_test_setup('usual', env: ['KIND=usual'], exclude_suites: 'slow', is_default: true)
        add_test_setup('wrapped', exe_wrapper: ['env', 'KIND=wrapped'], timeout_multiplier: 30)
        test('usual', sh, args: ['-c', 'test $KIND = usual'])
        test('slow', sh, args: ['-c', 'sleep 1.5; test $KIND = wrapped'], timeout: 1, suite: 'slow')
    """)  # fmt: skip
    assert outcomes(redzone_test("project").results) == {"usual": "passed"}
    chosen = outcomes(redzone_test("project", "--setup=wrapped").results)
    assert chosen == {"usual": "failed", "slow": "passed"}
    assert "p:usual, p:wrapped" in redzone_test("project", "--setup=none").stderr


def test_ctest_resources_are_given_as_by_ctest():
    need("cmake")
    supply = {"gpus": [{"id": "0", "slots": 2}, {"id": "1", "slots": 4}], "ports": [{"id": "p"}]}
    write(
        "project/supply.json", json.dumps({"version": {"major": 1, "minor": 0}, "local": [supply]})
    )
    show = "env | grep ^CTEST_RESOURCE | sort"
    lists = "set(CTEST_RESOURCE_SPEC_FILE ${CMAKE_SOURCE_DIR}/supply.json)\n"
    lists += shell_tests(fits=f"{show} >given", greedy="true") + """
        set_property(TEST fits PROPERTY RESOURCE_GROUPS "gpus:3,ports:1" "gpus:2")
        set_property(TEST greedy PROPERTY RESOURCE_GROUPS "gpus:5")
    """  # fmt: skip
    done = redzone_test(cmake_project(lists))
    assert outcomes(done.results) == {"fits": "passed", "greedy": "failed"}
    given = Path("project/.redzone/address/build/given")
    ours = given.read_text()
    given.unlink()
    run("ctest", "--test-dir", given.parent)
    assert ours == given.read_text()
    assert "CTEST_RESOURCE_GROUP_1_GPUS=id:0,slots:2" in ours


def test_cmake_project_under_emulation():
    need("cmake")
    project = cmake_project("add_test(NAME bug COMMAND bug)", bug=OVERFLOW)
    done = redzone_test(project, "--mode=address,race", AARCH64)
    assert kinds_by_test(done.results) == {("bug", "address"): "heap-buffer-overflow"}
    assert outcomes(done.results, "race") == {"bug": "mode unavailable"}


def test_command_builds_a_copy_with_our_compilers():
    write("project/Makefile", MAKEFILE)
    source = write("project/unit.c", OVERFLOW)
    succeed("make", "-C", "project", "unit")  # with no checks, and newer than its source
    plain = Path("project/unit").read_bytes()

    def outcome():
        done = redzone_test("project", "--", "make", "check")
        return outcomes(done.results)["make check"], done

    first, done = outcome()
    assert first == "finding"
    assert done.results["findings"][0]["location"]["file"] == str(source)
    assert done.results["findings"][0]["reproduce"].endswith("--mode address -- make check")
    assert Path("project/unit").read_bytes() == plain
    checked = Path("project/.redzone/address/build/unit")
    built = checked.stat().st_mtime_ns
    assert (outcome()[0], checked.stat().st_mtime_ns) == ("finding", built)
    for text, expected in [(PASSES, "passed"), (FAILS, "failed"), ("not C", "did not build")]:
        write(source, text)
        assert outcome()[0] == expected


def test_files_are_built_again_only_after_a_change():
    write("a folder/status.h", "#define STATUS 0")
    write("a folder/inner/one.cpp", '#include "status.h"\nint main() { return STATUS; }')
    assert outcomes(redzone_test("a folder").results) == {"inner/one.cpp": "passed"}
    program = Path("a folder/.redzone/address/build/inner/one.cpp.out")
    built = program.stat().st_mtime_ns
    assert (redzone_test("a folder").returncode, program.stat().st_mtime_ns) == (0, built)
    write("a folder/status.h", "#define STATUS 1")
    assert outcomes(redzone_test("a folder").results) == {"inner/one.cpp": "failed"}


def test_folder_of_d_modules():
    write("p/source/shop/cart.d", """
        module shop.cart;
        int last(int[] prices, size_t count) { return prices.ptr[count]; }
        unittest { assert(last(new int[3], 3) != 1); }
    """)  # fmt: skip
    write("p/source/shop/till.d", "module shop.till; import shop.cart;\nunittest { last([1], 0); }")
    write("p/source/shop/wrong.d", "module shop.wrong;\nunittest { assert(1 + 1 == 3); }")
    write("p/source/shop/untested.d", "module shop.untested; // no unittest { here }")
    write("p/program.d", "void main() {}")
    done = redzone_test("p", "--mode=address,type")
    assert outcomes(done.results) == {
        "program.d": "passed", "source/shop/cart.d": "finding", "source/shop/till.d": "passed",
        "source/shop/wrong.d": "failed",
    }  # fmt: skip
    assert {*outcomes(done.results, "type").values()} == {"mode unavailable"}
    assert "no strict aliasing" in done.stdout
    assert "shop.cart.last(int[], ulong)" in done.stdout
    write("p/source/shop/cart.d", "module shop.cart; int last(int[], size_t) { assert(0); }")
    assert outcomes(redzone_test("p", "-k", "till").results) == {"source/shop/till.d": "failed"}
