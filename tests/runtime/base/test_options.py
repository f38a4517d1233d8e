"""REDZONE_OPTIONS."""

import signal

import pytest
from support import CXX, assert_clean, assert_refused, findings_of, only_finding, run, succeed

BUGS = """
    #include <csignal>
    #include <cstdlib>
    #include <string>
    #include <sanitizer/common_interface_defs.h>
    struct Base { int a; };
    struct Derived : Base { int b[9]; };
    void *volatile kept;
    void escape() { int local = 0; kept = &local; }
    char *make() { return (char *)malloc(16); }
    int main(int, char **words) {
      std::string bug = words[1];
      char *block = make();
      if (bug == "overflow") block[16] = 0;
      if (bug == "overflow") block[17] = 0;
      if (bug == "leak") for (int i = 0; i < 9; i++) kept = malloc(1);
      if (bug == "return") { escape(); (void)*(volatile int *)kept; }
      if (bug == "mismatch") free(new int);
      if (bug == "type") delete (Base *)new Derived;
      if (bug == "huge") free(kept = malloc(-1));
      if (bug == "large") free(kept = malloc(2 << 20));
      if (bug == "signal") raise(atoi(words[2]));
      if (bug == "container") {
        __sanitizer_annotate_contiguous_container(block, block + 16, block + 16, block);
        block[0] = 0;
      }
      free(block);
    }
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("options") / "bugs"
    succeed(CXX, "-g", "-w", "-x", "c++", "-", "-o", path, stdin=BUGS)
    return path


@pytest.mark.parametrize(
    ("bug", "options", "status"),
    [
        ("overflow", "", -signal.SIGABRT),
        ("overflow", "abort_on_error=0", 1),
        ("overflow", "exitcode=9", 9),
        ("overflow", "halt_on_error=0", 1),
        ("overflow", "halt_on_error=false, exitcode='9'", 9),
        ("leak", "", 1),
        ("leak", "exitcode=0", 0),
        ("leak", "abort_on_error=1", -signal.SIGABRT),
    ],
)
def test_exit_status(program, bug, options, status):
    assert run(program, bug, REDZONE_OPTIONS=options).returncode == status


def test_going_on_reports_each_bug(program):
    assert len(findings_of(program, "overflow", REDZONE_OPTIONS="halt_on_error=0")) == 2


@pytest.mark.parametrize(
    ("bug", "key", "kind"),
    [
        ("leak", "detect_leaks", "memory-leak"),
        ("leak", "leak_check_at_exit", "memory-leak"),
        ("return", "detect_stack_use_after_return", "stack-use-after-return"),
        ("container", "detect_container_overflow", "container-overflow"),
        ("mismatch", "alloc_dealloc_mismatch", "alloc-dealloc-mismatch"),
        ("type", "new_delete_type_mismatch", "new-delete-type-mismatch"),
    ],
)
def test_check_can_be_turned_off(program, bug, key, kind):
    assert only_finding(program, bug)["error"] == kind
    assert_clean(program, bug, REDZONE_OPTIONS=f"{key}=0")


@pytest.mark.parametrize(("bug", "limit"), [("huge", ""), ("large", "max_allocation_size_mb=1")])
def test_refused_allocation(program, bug, limit):
    assert_clean(program, bug, REDZONE_OPTIONS=limit)
    finding = only_finding(program, bug, REDZONE_OPTIONS=f"{limit}:allocator_may_return_null=0")
    assert finding["error"] == "allocation-too-big"


def test_depth_of_allocation_stacks(program):
    def functions(options):
        region = only_finding(program, "overflow", REDZONE_OPTIONS=options)["region"]
        return [frame["function"] for frame in region["allocation_stack"]]

    assert functions("") == ["make()", "main"]
    assert functions("malloc_context_size=1") == ["make()"]


@pytest.mark.parametrize(
    ("key", "number"),
    [
        ("handle_segv", signal.SIGSEGV),
        ("handle_sigbus", signal.SIGBUS),
        ("handle_sigfpe", signal.SIGFPE),
        ("handle_sigill", signal.SIGILL),
        ("handle_sigtrap", signal.SIGTRAP),
        ("handle_abort", signal.SIGABRT),
    ],
)
def test_signals(program, key, number):
    command = (program, "signal", number.value)
    assert only_finding(*command, REDZONE_OPTIONS=f"{key}=1")["signal"] == number.name
    done = run(*command, REDZONE_OPTIONS=f"{key}=0")
    assert (done.returncode, done.stderr) == (-number, "")


def test_asans_variable_is_read_first(program):
    theirs = {"ASAN_OPTIONS": "exitcode=5:unknown_here=1"}
    assert run(program, "overflow", **theirs).returncode == 5
    assert run(program, "overflow", REDZONE_OPTIONS="exitcode=6", **theirs).returncode == 6


@pytest.mark.parametrize(
    ("variable", "value", "remedy"),
    [
        ("REDZONE_OPTIONS", "detect_leaks=maybe", "0 or 1"),
        ("REDZONE_OPTIONS", "exitcode=256", "0 to 255"),
        ("REDZONE_OPTIONS", "exitcode=-200", "0 to 255"),
        ("REDZONE_OPTIONS", "max_allocation_size_mb=lots", "0 to 1048576"),
        ("REDZONE_OPTIONS", "detect_leaks", "key=value"),
        ("REDZONE_OPTIONS", "detect_leeks=0", "detect_leaks"),
        ("REDZONE_FORMAT", "xml", "sarif or asan"),
        ("REDZONE_COLOR", "blue", "always"),
    ],
)
def test_bad_value(program, variable, value, remedy):
    assert_refused(run(program, "none", **{variable: value}), variable, remedy, status=125)
