"""Building D: `run`, `build`, and `redzone-ldc2` in LDC's place."""

import json
from pathlib import Path

import pytest
from support import (
    CC,
    LDC,
    REDZONE,
    ROOT,
    TESTS,
    assert_clean,
    assert_overflows,
    assert_refused,
    findings_of,
    from_conda_forge,
    only_finding,
    run,
    succeed,
    write,
)
from support.runner import kinds_by_test, redzone_test

from redzone.instrument.source import d_name
from redzone.toolchain.install import install
from redzone.toolchain.ldc import find_ldc

# Valid only when it is given an argument.
OVERFLOW = """
    module app;
    struct Stack(T) {
      T[] items;
      void put(size_t at) { items.ptr[at] = 1; }
    }
    void main(string[] words) { Stack!int(new int[words.length]).put(1); }
"""


def test_frames_are_demangled_and_have_lines():
    finding = assert_overflows(REDZONE, "run", write("app.d", OVERFLOW))
    frames = [(frame["function"], frame["line"]) for frame in finding["stack"]]
    assert frames == [("app.Stack!(int).Stack.put(ulong)", 4), ("D main", 6)]
    assert_clean(REDZONE, "run", "app.d", "--", "valid")


def test_example():
    finding = assert_overflows(REDZONE, "run", ROOT / "examples" / "gc_overflow.d")
    assert (finding["location"]["line"], finding["region"]["allocated"]["line"]) == (8, 5)


def test_name_that_cannot_be_demangled_is_the_short_one():
    write("app.d", """
        int peek(return scope int* p) { return p[1]; }
        int main() { return peek(new int); }
    """)  # fmt: skip
    assert "peek" in (name := assert_overflows(REDZONE, "run", "app.d")["location"]["function"])
    assert not name.startswith("_D")


def test_d_and_c_sources_share_the_flags():
    write("fill.c", "#include <math.h>\nvoid fill(char *p, int n) { p[SIZE] = cbrt(n); }")
    write("app.d", "extern (C) void fill(char*, int);\nvoid main() { fill(new char[4].ptr, 8); }")
    succeed(REDZONE, "build", "-O1", "-DSIZE=4", "-Wall", "-release", "app.d", "fill.c", "-lm")
    finding = assert_overflows("./a.out")
    assert finding["region"]["allocated"]["file"].endswith("app.d")


def test_each_module_is_tested_in_its_own_process():
    write("a.d", "unittest { new int[1].ptr[1] = 0; }")
    write("b.d", "import core.memory;\nunittest { auto p = new int; GC.free(p); *p = 1; }")
    write("c.d", "unittest { int* p; *p = 1; }")
    write("e.d", 'import core.stdc.stdio;\nunittest { puts("ran"); }')
    succeed(REDZONE, "build", "-unittest", "-main", "a.d", "b.d", "c.d", "e.d", "-o", "unit")
    kinds = sorted(finding["error"] for finding in findings_of("./unit"))
    assert kinds == ["deadly-signal", "heap-buffer-overflow", "use-after-free"]
    done = run("./unit")
    assert (done.returncode, done.stdout) == (134, "ran\n")
    assert assert_clean("./unit", REDZONE_UNITTEST="e").stdout == "ran\n"


def test_collected_block_is_explained():
    cases = TESTS / "d"
    done = run(
        REDZONE, "run", cases / "cases.d", cases / "address.d", "--", "useAfterCollection", "bad"
    )
    assert "The collector saw no pointer to the block" in done.stderr


@pytest.mark.full
def test_objects_archives_and_the_mode_of_a_link():
    write("src/app.d", OVERFLOW)
    write("src/extra.d", "module more.extra; int one() { return 1; }")
    succeed(LDC, "--mode=tag", "-g", "-c", "-od=objects", "-oq", "src/app.d", "src/extra.d")
    assert sorted(path.name for path in Path("objects").iterdir()) == ["app.o", "more.extra.o"]
    succeed(LDC, "-lib", "objects/more.extra.o", "-of", "libextra.a")
    succeed(LDC, f"@{write('link.rsp', 'objects/app.o libextra.a')}")
    assert only_finding("./app")["mode"] == "tag"
    assert "__redzone_d_v1" in run(CC, "objects/more.extra.o", "-shared", "-Wl,-zdefs").stderr
    succeed(LDC, "-c", "src/extra.d", "-makedeps=extra.dep", "-of=address.o")
    assert Path("extra.dep").read_text().startswith("address.o: ")
    assert "in one mode" in run(LDC, "objects/app.o", "address.o").stderr


@pytest.mark.parametrize("flag", ["-link-defaultlib-shared", "-release"])
def test_program_cannot_choose_a_collector_that_would_hide_its_blocks(flag):
    write("app.d", OVERFLOW + 'extern (C) __gshared string[] rt_options = ["gcopt=gc:precise"];')
    assert_overflows(LDC, flag, "-run", "app.d")


@pytest.mark.parametrize("flag", ["-link-defaultlib-shared", "-link-defaultlib-shared=false"])
def test_threads_can_start_and_collect_while_exit_is_under_way(flag):
    write("app.d", """
        import core.memory, core.stdc.stdio, core.stdc.stdlib, core.sync.semaphore, core.thread;
        __gshared Semaphore go, done;
        __gshared int* kept;
        int own;
        static this() { own = 1; }
        shared static ~this() { puts("destructor"); }
        extern (C) export void last_of_all() { go.notify(), done.wait(); }
        void work() { GC.collect(), printf("%d %d\\n", own, *kept); }
        void main() {
          go = new Semaphore, done = new Semaphore, kept = new int(2);
          new Thread({ go.wait(), new Thread(&work).start().join(), done.notify(); }).start();
          exit(0);
        }
    """)  # fmt: skip
    last = "void last_of_all(); __attribute__((destructor)) static void end() { last_of_all(); }"
    succeed(CC, "-shared", "-fPIC", write("last.c", last), "-o", "last.so")
    succeed(LDC, flag, "app.d", "-L--no-as-needed", "-L./last.so")
    assert assert_clean("./app", timeout=30).stdout == "destructor\n1 2\n"


def test_fiber_is_reset_under_a_shared_druntime():
    write("app.d", """
        import core.stdc.string, core.thread, redzone;
        __gshared void* seen;
        void suspend() { ubyte[70_000] large; seen = &large; Fiber.yield(); }
        @noInstrument void fill() { ubyte[90_000] bytes = void; memset(&bytes, 1, bytes.length); }
        void main() {
          auto fiber = new Fiber(&suspend, 1UL << 20);
          fiber.call(), fiber.reset(&fill), fiber.call();
        }
    """)  # fmt: skip
    assert_clean(LDC, "-link-defaultlib-shared", "-run", "app.d")


def test_first_use_of_curl_or_the_process_allocator_orders_later_ones():
    write("app.d", """
        import core.atomic, core.thread, std.experimental.allocator, std.net.curl;
        import std.experimental.allocator.gc_allocator : GCAllocator;
        __gshared int isReady;
        shared bool isDone;
        extern (C) export {  // in libcurl's place
          int curl_global_init() { isReady = 1; return 0; }
          void* curl_easy_init() { return cast(void*) isReady; }
          static foreach (name; ["global_cleanup", "version_info", "easy_setopt", "easy_perform",
              "easy_getinfo", "easy_duphandle", "easy_strerror", "easy_pause", "easy_cleanup",
              "slist_append", "slist_free_all"])
            mixin("int curl_" ~ name ~ "() { return 0; }");
        }
        auto unused() { return sharedAllocatorObject(GCAllocator.instance); }
        void main(string[] words) {
          void use() {
            Curl curl;
            words[1] == "curl" ? curl.initialize() : cast(void) processAllocator.make!int;
          }
          auto first = new Thread({ use(), atomicStore!(MemoryOrder.raw)(isDone, true); }).start();
          while (!atomicLoad!(MemoryOrder.raw)(isDone)) Thread.yield();
          use();
          first.join();
        }
    """)  # fmt: skip
    succeed(LDC, "--mode=race", "-g", "-L--export-dynamic", "app.d")
    assert_clean("./app", "curl")
    assert_clean("./app", "allocator")


def test_better_c():
    write("app.d", """
        import core.stdc.stdlib;
        extern (C) int main() { return (cast(char*) malloc(1))[1]; }
    """)  # fmt: skip
    assert_overflows(LDC, "-betterC", "-run", "app.d")


def test_code_can_be_left_unchecked():
    write("app.d", """
        import redzone;
        @noInstrument int marked(int* p) { return p[1]; }
        struct Old { static int listed(int* p) { return p[1]; } }
        void main() { marked(new int); Old.listed(new int); }
    """)  # fmt: skip
    assert assert_overflows(REDZONE, "run", "app.d")["location"]["line"] == 3
    assert_clean(REDZONE, "run", "app.d", REDZONE_IGNORELIST=write("list", "fun:Old.listed"))
    folder = succeed(REDZONE, "--include-dir").stdout.strip()
    succeed(find_ldc().path, f"-I={folder}", "app.d")


def test_nonblocking_by_flag():
    write("app.d", "void mix() { auto p = new int; }\nvoid main() { mix(); }")
    finding = only_finding(REDZONE, "run", "--nonblocking=mix", "app.d")
    assert (finding["via"], finding["nonblocking"]) == ("GC.malloc", "app.mix")


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("_D3app6Filter3runMFZv", "app.Filter.run"),
        ("_D5audioQgFZv", "audio.audio"),
        ("_D3app__T3mixTfZQhFZv", "app.mix"),
        ("_D3app1fQ", "app.f"),
        ("_Dmain", "_Dmain"),
    ],
)
def test_plain_names(symbol, name):
    assert d_name(symbol) == name


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("--mode=type", ["not available for D", "strict aliasing"]),
        ("-fsanitize=memory", ["msan is not available for D"]),
        ("--target=aarch64-linux-gnu", ["only on such a machine"]),
        ("--strict", ["for C and C++"]),
        ("-output-ll", ["-output-ll"]),
    ],
)
def test_what_cannot_apply_is_refused(flag, words):
    assert_refused(run(REDZONE, "run", flag, write("app.d", OVERFLOW)), *words, status=125)


@pytest.mark.parametrize("compiler", ["gcc", "missing", LDC])
def test_unusable_ldc_is_refused(compiler):
    assert_refused(run(LDC, write("app.d", OVERFLOW), REDZONE_LDC=compiler), "REDZONE_LDC")


@pytest.mark.full
def test_oldest_ldc():
    oldest = install("test-ldc-1.41", "LDC 1.41", ["ldc 1.41.*"]) / "bin" / "ldc2"
    assert_overflows(REDZONE, "run", write("app.d", OVERFLOW), REDZONE_LDC=oldest)
    assert_clean(REDZONE, "run", "app.d", "--", "valid", REDZONE_LDC=oldest)


@pytest.mark.full
def test_dub():
    dub = from_conda_forge("dub")
    write("shop/dub.json", json.dumps({"name": "shop", "dependencies": {"cart": {"path": "cart"}}}))
    write("shop/source/till.d", "import cart;\nunittest { last(new int[2]); }")
    write("shop/cart/dub.json", '{"name": "cart"}')
    write("shop/cart/source/cart.d", "int last(int[] all) { return all.ptr[all.length]; }")
    offline = {"DUB_HOME": Path("home").absolute()}
    command = [dub, "test", "--skip-registry=all"]
    finding = assert_overflows(*command, "--root=shop", f"--compiler={LDC}", **offline)
    assert finding["location"]["function"] == "cart.last(int[])"
    done = redzone_test("shop", "--mode=tag", "--", *command, **offline)
    assert [(mode, kind) for (_, mode), kind in kinds_by_test(done.results).items()] == [
        ("tag", "heap-buffer-overflow")
    ]
