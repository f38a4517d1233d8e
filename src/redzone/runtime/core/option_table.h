// Every run-time option. `scripts/options_page.py` makes docs/options.md from the comments.
// The file that includes this defines FLAG(name, default), NUMBER(name, default, greatest) and
// TEXT(name, default).

// ## After a finding

// 0 goes on, and prints each distinct finding once. It needs no rebuild. By default, only races,
// aliasing and UBSan's checks go on. In clang's variables it applies to that sanitizer's checks.
FLAG(halt_on_error, RZ_MODE_HALTS)
// The status after a finding, in place of the mode's number and of SIGABRT.
NUMBER(exitcode, RZ_UNSET, 255)
// 1 always ends by SIGABRT, and 0 never does.
FLAG(abort_on_error, RZ_UNSET)

// ## Reports

// Append findings to `PATH.PID`, or write them to `stdout`.
TEXT(log_path, "stderr")
// A [suppression file](suppressions.md). A relative path is also tried beside the program.
TEXT(suppressions, "")
// 0 leaves frames as module and offset.
FLAG(symbolize, true)
// Seconds after which a finding is printed as a
// [raw record](reports.md#programs-that-run-elsewhere) instead. 0 sets no limit.
NUMBER(reporter_timeout, 180, 86400)
// Frames kept for each allocation, free and earlier access of a race. Those of libraries below
// your code do not count. With suppressions, the default is 30.
NUMBER(malloc_context_size, 16, 256)

// ## Memory errors

// Report the blocks that nothing points to.
FLAG(detect_leaks, true)
// 0 looks for leaks only when the program asks.
FLAG(leak_check_at_exit, true)
// Keep a function's locals poisoned after it returns.
FLAG(detect_stack_use_after_return, true)
// Honour the annotations of containers.
FLAG(detect_container_overflow, true)
// When two definitions of a global are a finding: 0 never, 1 if their sizes differ, 2 always.
NUMBER(detect_odr_violation, 1, 2)
// Report a block that the wrong function releases. On in the modes that find memory errors.
FLAG(alloc_dealloc_mismatch, RZ_MODE_FINDS_MEMORY_ERRORS)
// Likewise for a `delete` with the wrong size or alignment.
FLAG(new_delete_type_mismatch, RZ_MODE_FINDS_MEMORY_ERRORS)
// 0 makes an impossible size a finding.
FLAG(allocator_may_return_null, true)
// Larger sizes count as impossible. 0 sets no limit.
NUMBER(max_allocation_size_mb, 0, 1048576)
// How [MTE](tags.md) checks: `sync`, `async` or `asymm`.
TEXT(mte_mode, "sync")

// ## Guard mode

// 0 guards no block.
FLAG(sampling, true)
// One allocation in this many is guarded.
NUMBER(sample_rate, 5000, 999999999)
// How many blocks may be guarded at once.
NUMBER(max_simultaneous_allocations, 16, 16384)
// 1 reports the first finding, and goes on.
FLAG(recoverable, false)

// ## Realtime mode

// 0 prints a finding each time that it happens.
FLAG(suppress_equal_stacks, true)
// 1 prints how many findings there were: all, distinct and suppressed.
FLAG(print_stats_on_exit, false)

// ## Signals

// Report SIGSEGV with a stack. Here and below, 2 acts as 1.
NUMBER(handle_segv, 1, 2)
// Report SIGBUS.
NUMBER(handle_sigbus, 1, 2)
// Report SIGFPE.
NUMBER(handle_sigfpe, 1, 2)
// Report SIGILL.
NUMBER(handle_sigill, 0, 2)
// Report SIGTRAP.
NUMBER(handle_sigtrap, 0, 2)
// Report SIGABRT.
NUMBER(handle_abort, 0, 2)

#undef FLAG
#undef NUMBER
#undef TEXT
