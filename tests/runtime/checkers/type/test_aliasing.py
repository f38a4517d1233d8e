"""What type mode says, and how it is steered. test_any_level.py has the verdicts."""

import re
from pathlib import Path

import pytest
import support
from support import (
    CC,
    CLANG,
    CXX,
    REDZONE,
    TESTS,
    assert_clean,
    findings_in,
    findings_of,
    only_finding,
    run,
    succeed,
    write,
)
from support.races import RACES
from support.races import build as build_race_program

# Two sites, the first in a loop.
PUNS = """
    #include <stdio.h>
    #include <stdlib.h>
    typedef struct { long id; float gain; } Channel;
    static int peek(void *p) { return *(int *)p; }
    double level = 1;
    int main(void) {
      Channel *channel = malloc(sizeof *channel);
      channel->gain = 1;
      for (int i = 0; i < 3; i++) peek(&channel->gain);
      *(char **)&level = 0;
      puts("went on");
    }
"""


def build(text, *flags, name="main.c"):
    return support.build(text, "-fsanitize=type", *flags, name=name)


def types_in(findings):
    return [(finding["access_type"], finding["object_type"]) for finding in findings]


def lines_in(findings):
    return [finding["location"]["line"] for finding in findings]


def test_text_names_both_types_and_where_the_memory_got_its_own():
    done = run(build(PUNS))
    assert (done.returncode, done.stdout) == (44, "went on\n")
    expected = [
        "^==redzone ERROR: type-aliasing-violation",
        r"READ of size 4 at 0x\w+ as 'int', but the memory holds 'float at offset 8 of Channel'",
        "at main.c:4",
        "allocated at main.c:7",
        "the memory got its type from a write at main.c:8",
        r"WRITE of size 8 at 0x\w+ as 'char \*', but the memory holds 'double'",
        "the global 'level', declared at main.c:5",
    ]
    assert re.search(".*".join(expected), done.stderr, re.DOTALL), done.stderr
    assert done.stderr.count("==redzone") == 2


def test_cxx_types_are_demangled():
    text = """
        namespace audio { template <class T> struct Buffer { T *data; }; struct Frame {}; }
        int main() {
          audio::Buffer<audio::Frame> buffer;
          buffer.data = nullptr;
          return *(long *)&buffer;
        }
    """
    held = "audio::Frame * at offset 0 of audio::Buffer<audio::Frame>"
    assert types_in(findings_of(build(text, name="main.cpp"))) == [("long", held)]


@pytest.mark.parametrize(
    ("variables", "lines", "status"),
    [
        ({"TYSAN_OPTIONS": "halt_on_error=1"}, [4], 44),
        ({"REDZONE_OPTIONS": "exitcode=0"}, [4, 10], 0),
    ],
)
def test_options(variables, lines, status):
    done = run(build(PUNS), REDZONE_FORMAT="json", **variables)
    assert (lines_in(findings_in(done.stderr)), done.returncode) == (lines, status)


@pytest.mark.parametrize(
    ("rule", "lines"), [("type:^peek", [10]), ("type:^double$", [4]), ("type:main.c", [])]
)
def test_suppression(rule, lines):
    done = run(build(PUNS), REDZONE_FORMAT="json", REDZONE_SUPPRESSIONS=write("rules", rule))
    assert (lines_in(findings_in(done.stderr)), done.returncode) == (lines, 44 * bool(lines))


@pytest.mark.parametrize("format_name", ["text", "json", "sarif", "asan"])
def test_log_in_every_format(format_name):
    run(build(PUNS), REDZONE_FORMAT=format_name, REDZONE_OPTIONS="log_path=log")
    (log,) = Path().glob("log.*")
    findings = findings_in(run(REDZONE, "report", log, "--format=json").stdout)
    assert types_in(findings) == [("int", "float at offset 8 of Channel"), ("char *", "double")]
    assert findings[0]["related"][0]["stack"][0]["line"] == 8
    assert "got its type from a write" in run(REDZONE, "report", log, "--format=html").stdout


def test_tysans_wording_is_written_and_read():
    text = "float gain; int main(void) { return *(int *)&gain; }"
    ours = run(build(text), REDZONE_FORMAT="asan").stderr
    succeed(*CLANG, "-fsanitize=type", "-g", "main.c", "-o", "theirs")
    for said in (ours, run("./theirs").stderr):
        assert "ERROR: TypeSanitizer: type-aliasing-violation on address" in said
        findings = findings_in(run(REDZONE, "report", write("log", said), "--format=json").stdout)
        assert types_in(findings) == [("int", "float")]


# `refill` gives the block another type, which a checker must see or else raise a false alarm.
REFILLED = """
    #include <stdlib.h>
    void refill(void *block);
    int main(void) { float *block = malloc(4); *block = 1; refill(block); return *(int *)block; }
"""
REFILL = "void refill(void *block) { float zero = 0; *(int *)block = *(int *)&zero; }"


def test_ignored_function_is_not_checked_and_its_stores_count(monkeypatch):
    assert len(findings_of(build(REFILLED + REFILL))) == 1
    monkeypatch.setenv("REDZONE_IGNORELIST", str(write("ignored", "fun:refill")))
    assert_clean(build(REFILLED + REFILL, "-O2"))


def test_code_without_strict_aliasing_is_not_checked_and_says_so_once():
    for name in ("refill", "other"):
        source = write(f"{name}.c", REFILL.replace("refill", name))
        succeed(CC, "--mode=type", "-fno-strict-aliasing", "-c", source)
    done = run(build(REFILLED, "refill.o", "other.o"))
    assert done.returncode == 0
    (note,) = done.stderr.splitlines()
    assert "-fno-strict-aliasing is not checked" in note


def test_c_and_cxx_share_a_struct():
    shared = "typedef struct { enum kind { A } kind; __WCHAR_TYPE__ letter; float gain; } Item;"
    filler = "void fill(Item *item) { item->kind = A, item->letter = 1, item->gain = 1; }"
    succeed(CC, "--mode=type", "-c", write("fill.c", shared + filler))
    text = """
        extern "C" void fill(Item *);
        int main(int count, char **) {
          Item *item = new Item;
          fill(item);
          return count > 1 ? *(int *)&item->gain : item->kind + item->gain - 1;
        }
    """
    succeed(CXX, "--mode=type", write("main.cpp", shared + text), "fill.o", "-o", "main")
    assert_clean("./main")
    assert only_finding("./main", "pun")["access_type"] == "int"


FILLING = """
    struct stream { long total; int *out; };
    static int *kept;
    void fill(int *to) { to[0] = to[300] = 0; }
    void inflate(struct stream *stream) { *stream->out = 1; }
    void keep(int *to) { kept = to; }
    void fill_kept(void) { *kept = 2; }
    static _Alignas(16) int own[4];
    int *next(void) { *own = 3; return own; }
    void each(void (*visit)(void *)) { for (int i = 0; i < 2; i++) *own = i, visit(own); }
"""
FILLED = """
    #include <stdlib.h>
    #include <sys/time.h>
    struct stream { long total; int *out; };
    void fill(int *), inflate(struct stream *), keep(int *), fill_kept(void);
    void each(void (*)(void *));
    int *next(void);
    static volatile long sum;
    static void *used(void *at) { return ((float *)at)[0] = ((float *)at)[300] = 0, at; }
    static void convert(void *cell) { *(float *)cell = *(int *)cell; }
    int main(int count, char **words) {
      int *block = malloc(2000);
      union { float real; int whole; } local;
      float declared[301];
      if (count > 1) {
        if (*words[1] == 'd') fill((int *)declared), sum += *(int *)declared;
        if (*words[1] == 'a') fill(block), used(block), sum += *block;
        return 0;
      }
      inflate(&(struct stream){0, used(block)}), sum += *block;
      static struct stream global;
      struct stream *large = malloc(9000);
      global.out = used(block), inflate(&global), sum += *block;
      large->out = used(block), inflate(large), sum += *block;
      fill(used(block)), sum += block[0] + block[300];
      keep(block), used(block), fill_kept(), sum += *block;
      gettimeofday(used(block), 0), sum += *(long *)block;
      *(float *)&local = 1, inflate(&(struct stream){0, (int *)&local}), sum += *(int *)&local;
      convert(next()), convert(next());
      each(convert);
    }
"""


@pytest.mark.parametrize(("kind", "level"), [("-c", "-O0"), ("-c", "-O2"), ("-shared", "-O2")])
def test_unchecked_library_may_store_any_type_where_it_can_reach(kind, level):
    succeed(*CLANG, kind, "-fPIC", write("fill.c", FILLING), "-o", "fill.o")
    program = build(FILLED, level, "./fill.o")
    assert_clean(program)
    for pun in ("declared", "after"):
        assert types_in(findings_of(program, pun)) == [("int", "float")]


@pytest.mark.parametrize("kind", ["-c", "-shared"])
def test_call_of_checked_code_elsewhere_keeps_types(kind):
    other = "void look(void *p) {} void call(int (*f)(void *), void *p) { f(p); }"
    succeed(CC, "--mode=type", kind, "-fPIC", write("other.c", other), "-o", "other.o")
    text = """
        #include <stdio.h>
        #include <stdlib.h>
        void look(void *), call(int (*)(void *), void *);
        static int peek(void *p) { return *(int *)p; }
        int main(void) {
          float *block = malloc(4);
          *block = 1;
          look(block), printf("%p", block), call(peek, block);
        }
    """
    assert types_in(findings_of(build(text, "./other.o"))) == [("int", "float")]


def test_flags_cannot_hide_a_placement_new():
    source = TESTS / "aliasing" / "placement.cpp"
    flags = "-DFIXED", f"-I{source.parent.parent / 'corpus'}", "-std=c++20"
    hiding = "-fdiscard-value-names", "-fno-check-new"
    assert_clean(build(source.read_text(), *flags, *hiding, name="main.cpp"))


def test_library_that_is_closed_leaves_names_and_no_types():
    library = """
        float table[1024] = {1};
        void *fill(float *block) { *block = 1; return table; }
    """
    flags = ("-g", "-fPIC", "-shared", "-Wl,--no-undefined")
    succeed(CC, "--mode=type", *flags, write("fill.c", library), "-o", "fill.so")
    succeed(*CLANG, *flags, write("ints.c", library.replace("float", "int")), "-o", "ints.so")
    text = """
        #include <dlfcn.h>
        #include <stdlib.h>
        static void *use(const char *name, void *block, int closes) {
          void *library = dlopen(name, RTLD_NOW);
          void *table = ((void *(*)(void *))dlsym(library, "fill"))(block);
          return closes && dlclose(library), table;
        }
        int main(void) {
          int *block = malloc(4), other;
          use("./fill.so", block, 1);
          return *(int *)use("./ints.so", &other, 0) + *block;
        }
    """
    assert only_finding(build(text))["region"]["kind"] == "heap"


@pytest.mark.full
def test_more_types_than_fit_are_announced():
    structs = [
        f"struct s{n} {{ {' '.join(f'int m{i};' for i in range(128))} }} g{n};" for n in range(260)
    ]
    text = "int main(void) { g259.m127 = 0; return g0.m0 + g259.m127; }"
    done = run(build("".join(structs) + text))
    assert (done.returncode, done.stderr.count("32,766 types")) == (0, 1)


@pytest.mark.parametrize("name", ["omp_task_firstprivate.c", "omp_reduction_8.c", "omp_for.c"])
def test_openmp_is_clean(name):
    assert_clean(build_race_program(RACES / name, "-O1", sanitizer="type"))


@pytest.mark.parametrize(
    ("body", "is_settled"),
    [
        ("struct pair p = {n, 1}; p.b += p.a; return p.b;", True),
        ("struct pair p; fill(&p); return p.a;", True),
        ("int many[8] = {0}; many[n & 7] = 1; return many[2];", True),
        ("struct pair p; escape(&p); return p.a;", False),
        ("struct pair p; fill(&p); return *(int *)&p.b;", False),
    ],
)
def test_local_whose_accesses_agree_costs_nothing(body, is_settled):
    prelude = """
        struct pair { int a; float b; };
        void escape(void *);
        static void fill(struct pair *p) { p->a = p->b = 1; }
    """
    source = write("f.c", f"{prelude} int f(int n) {{ {body} }}")
    ir = succeed(CC, "--mode=type", "-O2", "-S", "-emit-llvm", source, "-o-").stdout
    assert (not re.search("call .*__redzone_type", ir)) == is_settled
