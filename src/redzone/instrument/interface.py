"""The names that a program, or a check of clang's, may use of each runtime.

They are made weak, so that a shared library links under --no-undefined. A weak name that nothing
defines would link too, and be null. So each is spelt out here, and any other fails the link.
"""

import re
from itertools import product
from pathlib import Path

from redzone.modes import Mode

_SYSTEM_CALLS = Path(__file__).parent.parent / "runtime" / "checkers" / "syscalls" / "calls.def"


def _names(*parts: str) -> frozenset[str]:
    """Each way to join one word from every part. A lone dash is an empty word."""
    choices = ([word.strip("-") for word in part.split()] for part in parts)
    return frozenset(map("".join, product(*choices)))


_UBSAN = (
    _names(
        "__ubsan_handle_",
        """add_overflow sub_overflow mul_overflow divrem_overflow negate_overflow pointer_overflow
        vla_bound_not_positive load_invalid_value shift_out_of_bounds out_of_bounds invalid_builtin
        local_out_of_bounds float_cast_overflow implicit_conversion type_mismatch_v1 nonnull_arg
        alignment_assumption function_type_mismatch nullability_arg nonnull_return_v1
        nullability_return_v1 dynamic_type_cache_miss""",
        "- _abort",
    )
    | _names("__ubsan_", "handle_builtin_unreachable handle_missing_return vptr_type_cache")
)  # fmt: skip
_COVERAGE = (
    _names("__sanitizer_cov_", "8bit_counters bool_flag pcs cfs trace_pc_guard", "_init")
    | _names("__sanitizer_cov_trace_", "pc_guard pc_indir switch div4 div8 gep")
    | _names("__sanitizer_cov_trace_", "cmp const_cmp", "1 2 4 8")
    | _names("__sanitizer_cov_", "load store", "1 2 4 8 16")
    | _names("__sanitizer_", "cov_dump cov_reset dump_coverage")
    | {"__sancov_lowest_stack"}
)
_REPORTS = (
    _names("__sanitizer_", "set_report_path get_report_path set_report_fd set_death_callback")
    | _names("__sanitizer_", "print_stack_trace acquire_crash_state sandbox_on_notify")
    | _names("__sanitizer_", "symbolize_pc symbolize_global get_module_and_offset_for_pc")
    | {"__sanitizer_report_error_summary"}
)
_COMMON = _UBSAN | _COVERAGE | _REPORTS | _names("__sanitizer_unaligned_", "load store", "16 32 64")

_HEAP = (
    _names("__sanitizer_get_", "estimated_allocated allocated heap", "_size")
    | _names("__sanitizer_get_", "current_allocated free unmapped", "_bytes")
    | _names("__sanitizer_get_", "ownership allocated_begin allocated_size_fast")
    | _names("__sanitizer_", "install_malloc_and_free_hooks purge_allocator print_memory_profile")
)

_LEAKS = _names(
    "__lsan_",
    """ignore_object disable enable do_leak_check do_recoverable_leak_check register_root_region
    unregister_root_region""",
)

_ADDRESS = (
    _names("__asan_", "poison unpoison", "_memory_region _intra_object_redzone")
    | _names("__asan_", "address region", "_is_poisoned")
    | _names("__asan_", "poison_cxx_array_cookie load_cxx_array_cookie handle_no_return")
    | _names("__asan_get_report_", "pc bp sp address access_type access_size description")
    | _names("__asan_", "report_present report_error describe_address locate_address")
    | _names("__asan_", "get_alloc_stack get_free_stack update_allocation_context")
    | _names("__asan_", "set_death_callback set_error_report_callback print_accumulated_stats")
    | _names("__asan_", "get_current addr_is_in suppress unsuppress", "_fake_stack")
    | _names("__sanitizer_", "annotate_ verify_", "- double_ended_", "contiguous_container")
    | _names("__sanitizer_", "- double_ended_", "contiguous_container_find_bad_address")
    | _names("__sanitizer_", "start finish", "_switch_fiber")
    | {"__sanitizer_copy_contiguous_container_annotations"}
)

_RACE = (
    _names("__tsan_", "init acquire release flush_memory check_no_mutexes_held")
    | _names("__tsan_", "read write", "1 2 4 8 16 _range", "- _pc")
    | _names("__tsan_unaligned_", "read write", "2 4 8 16")
    | _names("__tsan_", "func_entry func_exit vptr_read vptr_update memcpy memmove memset")
    | _names(
        "__tsan_atomic",
        "8_ 16_ 32_ 64_ 128_",
        """load store exchange fetch_add fetch_sub fetch_and fetch_or fetch_xor fetch_nand
        compare_exchange_strong compare_exchange_weak compare_exchange_val""",
    )
    | _names("__tsan_atomic_", "thread signal", "_fence")
    | _names("__tsan_mutex_", "create destroy")
    | _names("__tsan_mutex_", "pre_ post_", "lock unlock signal divert")
    | _names("__tsan_external_", "read write register_tag register_header assign_tag")
    | _names("__tsan_", "create destroy get_current switch_to", "_fiber")
    | _names("__tsan_", "set_fiber_name ignore_thread_begin ignore_thread_end")
    | _names("__tsan_get_report_", "data stack mop loc mutex thread unique_tid loc_object_type")
    | _names("__tsan_", "get_current_report locate_address get_alloc_stack")
    | _names("Annotate WTFAnnotate", "HappensBefore HappensAfter BenignRaceSized")
    | _names("AnnotateIgnore", "Reads Writes Sync", "Begin End")
    | _names("AnnotateRWLock", "Create CreateStatic Destroy Acquired Released")
    | _names("AnnotateCondVar", "Signal SignalAll Wait")
    | _names("Annotate", "BenignRace NewMemory ThreadName EnableRaceDetection")
    | {"RunningOnValgrind", "ValgrindSlowdown", "ThreadSanitizerQuery"}
    | _names("AnnotateMemoryIs", "Initialized Uninitialized")
)

_TAG = _names(
    "__hwasan_",
    """init tag_memory tag_pointer get_tag_from_pointer test_shadow handle_longjmp handle_vfork
    enable_allocator_tagging""",
)

_UNINIT = _names(
    "__msan_",
    """poison unpoison unpoison_string unpoison_param allocated_memory copy_shadow test_shadow
    check_mem_is_initialized print_shadow dump_shadow get_track_origins set_keep_going
    set_death_callback scoped_disable_interceptor_checks scoped_enable_interceptor_checks
    start_switch_fiber finish_switch_fiber""",
)

_REALTIME = _names("__rtsan_", "disable enable")

_BY_RUNTIME = {
    "address": _ADDRESS,
    "race": _RACE,
    "tag": _TAG,
    "realtime": _REALTIME,
    "uninit": _UNINIT,
}


def _system_call_hooks() -> frozenset[str]:
    rows = _SYSTEM_CALLS.read_text(encoding="ascii")
    calls = re.findall(r"\b(?:PLAIN|PRE|POST|BOTH)\((\w+)", rows)
    return _names("__sanitizer_syscall_", "pre post", "_impl_", " ".join(calls))


def interface_of(mode: Mode) -> frozenset[str]:
    return _COMMON.union(
        *(_BY_RUNTIME.get(part, ()) for part in mode.runtime.split("+")),
        _HEAP if mode.heap else (),
        _LEAKS if "leaks" in mode.checkers else (),
        _system_call_hooks() if "syscalls" in mode.checkers else (),
    )
