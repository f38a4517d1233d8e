"""A program asks about findings, addresses and the heap, and has its system calls checked."""

import pytest
from support import CC, CLANG, assert_clean, findings_of, only_finding, run, succeed

PROGRAM = r"""
    #define _GNU_SOURCE
    #include <assert.h>
    #include <mcheck.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/socket.h>
    #include <sys/stat.h>
    #include <unistd.h>
    #include <sanitizer/allocator_interface.h>
    #include <sanitizer/asan_interface.h>
    #include <sanitizer/linux_syscall_hooks.h>
    #define CASE(name) if (!strcmp(words[1], name))
    char table[24], text[999], *block, *spared;
    int is_in(void *pc, const char *function) {
      __sanitizer_symbolize_pc(pc, "%f", text, sizeof text);
      return !strcmp(text, function);
    }
    int has(void **pcs, size_t count, const char *function) {
      return count && (is_in(*pcs, function) || has(pcs + 1, count - 1, function));
    }
    void make(void) { block = malloc(10); }
    void adopt(void) { assert(__asan_update_allocation_context(block)); }
    void drop(void) { free(block); }
    void touch(void) { ((volatile short *)block)[1] = 0; }
    int __sanitizer_ignore_free_hook(const volatile void *pointer) { return pointer == spared; }
    void on_report(const char *report) {
      assert(strstr(report, "heap-use-after-free") && strstr(report, "drop"));
      assert(__asan_report_present() && __asan_get_report_address() == block + 2);
      assert(__asan_get_report_access_type() == 1 && __asan_get_report_access_size() == 2);
      assert(!strcmp(__asan_get_report_description(), "heap-use-after-free"));
      assert(__asan_get_report_sp() > __builtin_frame_address(0));
      assert(__asan_get_report_bp() >= __asan_get_report_sp());
      _exit(42);
    }
    void locates(char *address, const char *kind, const char *name, size_t size) {
      void *begin;
      size_t found;
      assert(!strcmp(__asan_locate_address(address + 1, text, 99, &begin, &found), kind));
      assert(!strcmp(text, name) && begin == address && found == size);
    }
    int main(int count, char **words) {
      make();
      CASE("report") {
        assert(!__asan_report_present());
        __asan_set_error_report_callback(on_report), drop(), touch();
      }
      CASE("addresses") {
        char local[7];
        locates(local, "stack", "local", 7), locates(table, "global", "table", 24);
        locates(block, "heap", "", 10);
        __sanitizer_symbolize_global(table, "%g", text, sizeof text);
        assert(!strcmp(text, "table"));
        void *offset;
        assert(__sanitizer_get_module_and_offset_for_pc(make, text, sizeof text, &offset));
        assert(!strcmp(basename(text), basename(words[0])) && (long)offset < 1 << 30);
        __asan_describe_address(block + 10);
      }
      CASE("stacks") {
        void *pcs[9];
        int thread = 9;
        assert(has(pcs, __asan_get_alloc_stack(block, pcs, 9, &thread), "make") && !thread);
        assert(!__asan_get_free_stack(block, pcs, 9, &thread));
        adopt(), drop();
        assert(has(pcs, __asan_get_alloc_stack(block, pcs, 9, &thread), "adopt"));
        assert(has(pcs, __asan_get_free_stack(block, pcs, 9, &thread), "drop"));
      }
      CASE("heap") {
        assert(__sanitizer_get_allocated_size_fast(block) == 10);
        assert(__sanitizer_get_estimated_allocated_size(10) == 10);
        char *large = memset(malloc(9 << 20), 1, 9 << 20);
        assert(__sanitizer_get_heap_size() > __sanitizer_get_current_allocated_bytes());
        __sanitizer_print_memory_profile(50, 1), __asan_print_accumulated_stats();
        free(large), __sanitizer_purge_allocator();
        assert(!mcheck(0) && mprobe(block) == MCHECK_OK);
        spared = block, drop(), touch();
        void *_Znwm(size_t), _ZdlPv(void *);
        _ZdlPv(large = spared = _Znwm(1)), spared = 0, free(large);
        __sanitizer_set_report_path("log");
        assert(strstr(__sanitizer_get_report_path(), "log."));
      }
      CASE("own") __asan_report_error(0, 0, 0, block + atoi(words[2]), 1, 1);
      CASE("container")
        __sanitizer_annotate_contiguous_container(table, table + 8, table + 9, table);
      CASE("calls") {
        int more = atoi(words[2]);
        struct iovec part = {block, 10 + more};
        struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
        char *status = malloc(sizeof(struct stat) - more);
        __sanitizer_syscall_pre_write(1, block, 10 + more);
        __sanitizer_syscall_pre_read(0, block, 10 + more);
        __sanitizer_syscall_pre_sendmsg(1, &message, 0);
        __sanitizer_syscall_post_getcwd(10 + more, block, 99);
        __sanitizer_syscall_post_readv(10 + more, 0, &part, 1);
        __sanitizer_syscall_post_fstat(0, 0, status);
        __sanitizer_syscall_post_fstat(-1, 0, block);
        __sanitizer_syscall_pre_time(0), __sanitizer_syscall_post_time(9, 0);
        free(status), __sanitizer_syscall_pre_open(more ? status : "name", 0, 0);
      }
    }
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("inquiries") / "ours"
    succeed(CC, "-g", "-w", "-x", "c", "-", "-o", path, stdin=PROGRAM)
    return path


def test_report_callback(program):
    assert run(program, "report").returncode == 42


def test_addresses_and_stacks(program):
    assert "0 bytes after 10-byte region" in succeed(program, "addresses").stderr
    assert_clean(program, "stacks")


def test_heap(program):
    output = succeed(program, "heap").stderr
    assert "9437184 byte(s) (99%) in 1 allocation(s)" in output and "Stats: " in output


def test_findings_that_calls_make(program):
    assert only_finding(program, "own", 10)["error"] == "heap-buffer-overflow"
    assert only_finding(program, "own", 9)["error"] == "unknown-crash"
    assert only_finding(program, "container")["error"] == "interface-misuse"


def test_system_call_hooks(program):
    assert_clean(program, "calls", 0)
    findings = findings_of(program, "calls", 1, ASAN_OPTIONS="halt_on_error=0")
    calls = ["write", "read", "sendmsg", "getcwd", "readv", "fstat", "open"]
    assert [finding["via"] for finding in findings] == calls


@pytest.mark.full
def test_asan_gives_the_same_answers():
    flags = "-fsanitize=address", "-fsanitize-link-c++-runtime"
    succeed(*CLANG, "-g", "-w", *flags, "-x", "c", "-", "-lstdc++", stdin=PROGRAM)
    assert run("./a.out", "report").returncode == 42
    for case in ("addresses", "stacks", "heap"):
        succeed("./a.out", case)
