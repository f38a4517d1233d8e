// Memory can become resident without any call that we see, so its size is polled.
#include "heap/limits.h"

#include "findings/finding.h"
#include "heap/statistics.h"
#include "heap/sweep.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/resource.h>

enum { POLL_MS = 100, PROFILED_PERCENT = 90, PROFILED_STACKS = 20 };

atomic_bool rz_is_over_soft_limit;

// Without /proc, only its peak can be had.
static size_t resident_bytes(void) {
  char text[128] = "";
  if (rz_options.can_use_proc_maps_statm) {
    long fd = RZ_SYSCALL(openat, AT_FDCWD, "/proc/thread-self/statm", O_RDONLY | O_CLOEXEC);
    RZ_SYSCALL(read, fd, text, sizeof text - 2);
    RZ_SYSCALL(close, fd);
  }
  const char *cursor = text;
  if (rz_parse_number(&cursor, 10)) {
    cursor++;
    return rz_parse_number(&cursor, 10) * getauxval(AT_PAGESZ);
  }
  struct rusage usage = {0};
  RZ_SYSCALL(getrusage, RUSAGE_SELF, &usage);
  return usage.ru_maxrss * RZ_KIB;
}

static bool exceeds(size_t bytes, int limit_mb) { return limit_mb && bytes > limit_mb * RZ_MIB; }

static _Noreturn void report_limit(const char *message, size_t bytes) {
  uintptr_t pcs[RZ_TRACE_LIMIT];
  rz_finding_begin_anyway("memory-limit-exceeded",
                          rz_self ? rz_trace_unwind(pcs) : (struct rz_trace){NULL, 0});
  rz_record_text("message", message);
  rz_record_number("size", bytes);
  rz_finding_end_fatally();
}

void rz_limits_check_heap(void) {
  if (exceeds(rz_units_used * RZ_UNIT, rz_options.mmap_limit_mb) && !rz_is_reporting)
    report_limit("the heap has grown past mmap_limit_mb", rz_units_used * RZ_UNIT);
}

static void check_resident_size(void) {
  static size_t last_profiled;
  size_t resident = resident_bytes();
  if (exceeds(resident, rz_options.hard_rss_limit_mb) ||
      exceeds(resident, rz_options.soft_rss_limit_mb)) {
    rz_sweep_and_release(); // what the program has freed must not count against it
    resident = resident_bytes();
  }
  if (exceeds(resident, rz_options.hard_rss_limit_mb))
    report_limit("hard rss limit exhausted: more is resident than hard_rss_limit_mb", resident);
  rz_is_over_soft_limit = exceeds(resident, rz_options.soft_rss_limit_mb);
  if (rz_options.heap_profile && resident > last_profiled + last_profiled / 10) {
    last_profiled = resident;
    rz_heap_print_profile(PROFILED_PERCENT, PROFILED_STACKS);
  }
}

static bool has_program_threads(void) {
  RZ_FOR_EACH_THREAD (thread) {
    if (RZ_LOAD(thread->state) != RZ_THREAD_UNUSED)
      return true;
  }
  return false;
}

// A process ends with its last thread, so this one must not outlast the program's.
static void *watch_resident_size(void *unused) {
  while (has_program_threads()) {
    RZ_SYSCALL(nanosleep, &(struct timespec){.tv_nsec = POLL_MS * 1000000L}, NULL);
    check_resident_size();
  }
  return unused;
}

void rz_limits_start(void) {
  if ((rz_options.hard_rss_limit_mb || rz_options.soft_rss_limit_mb || rz_options.heap_profile) &&
      !rz_thread_start_own(watch_resident_size))
    RZ_FAIL("cannot start the thread that watches the size of memory. Unset hard_rss_limit_mb, "
            "soft_rss_limit_mb and heap_profile.");
}
