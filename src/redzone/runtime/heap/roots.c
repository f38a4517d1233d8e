// Finds the roots: every mapping of the process, less our own and the dead parts of stacks.
#include "core/real.h"
#include "core/thread.h"
#include "heap/scan.h"

#include <fcntl.h>

// Sorted by address. They do not overlap.
static struct rz_range *skipped;
static size_t skipped_count;
enum { SKIPPED_LIMIT = 1 << 20 };

static void skip_range(struct rz_range range) {
  if (range.begin >= range.end || skipped_count == SKIPPED_LIMIT)
    return;
  size_t at = skipped_count++;
  for (; at && skipped[at - 1].begin > range.begin; at--)
    skipped[at] = skipped[at - 1];
  skipped[at] = range;
}

static void skip_dead_stacks(const struct rz_stack_top *top) {
  RZ_FOR_EACH_THREAD (thread) {
    uintptr_t sp = thread == rz_self ? top->sp : RZ_LOAD(thread->stopped_at);
    if (rz_range_has(thread->stack, sp) && !thread->switches_stacks)
      skip_range((struct rz_range){thread->stack.begin, sp});
  }
  RZ_FOR_EACH_ENDED(ended) {
    struct rz_range stack = ended->stack;
    bool is_still_there = RZ_LOAD(rz_hold) && RZ_LOAD(ended->tid);
    uintptr_t mark = 0;
    if (!is_still_there && rz_range_has(stack, ended->mark) &&
        rz_read_memory(&mark, ended->mark, sizeof mark) && mark == (uintptr_t)ended)
      skip_range(stack);
  }
}

// Mappings come in address order, so `*next` only moves forward through the skipped ranges.
static void scan_unskipped(struct rz_scanner *scanner, struct rz_range range, bool is_shared,
                           size_t *next) {
  while (range.begin < range.end) {
    while (*next < skipped_count && skipped[*next].end <= range.begin)
      ++*next;
    struct rz_range gap =
        *next < skipped_count ? skipped[*next] : (struct rz_range){range.end, range.end};
    if (gap.begin > range.begin)
      rz_scan_mapping(scanner, (struct rz_range){range.begin, rz_min(gap.begin, range.end)},
                      is_shared);
    range.begin = gap.end;
  }
}

// A line of /proc/self/maps starts "BEGIN-END rwxp OFFSET MAJOR:MINOR INODE".
static void scan_listed_mapping(struct rz_scanner *scanner, const char *line, size_t *next) {
  struct rz_range range;
  range.begin = rz_parse_number(&line, 16);
  line++;
  range.end = rz_parse_number(&line, 16);
  bool is_readable = line[1] == 'r';
  bool is_writable = line[2] == 'w';
  bool is_shared = line[4] == 's';
  line += sizeof " rwxp";
  for (int field = 0; field < 3; field++, line++)
    rz_parse_number(&line, 16);
  bool is_file = rz_parse_number(&line, 10) != 0;
  if (rz_in_heap(range.begin) && !is_readable)
    rz_heap_guard(range);
  // A read-only file mapping is code or constants. Other memory may have been frozen after use.
  else if (is_readable && (is_writable || !is_file))
    scan_unskipped(scanner, range, is_shared, next);
}

static bool scan_mappings(struct rz_scanner *scanner) {
  static char chunk[4096];
  static char line[128];
  long maps = RZ_SYSCALL(openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
  if (maps < 0)
    return false;
  size_t length = 0;
  size_t next = 0;
  long size;
  while ((size = RZ_SYSCALL(read, maps, chunk, sizeof chunk)) > 0)
    for (long i = 0; i < size; i++) {
      if (chunk[i] == '\n') {
        line[length] = 0;
        length = 0;
        scan_listed_mapping(scanner, line, &next);
      } else if (length < sizeof line - 1) {
        line[length++] = chunk[i];
      }
    }
  RZ_SYSCALL(close, maps);
  return size == 0;
}

static void scan_thread(struct rz_scanner *scanner, struct rz_thread *thread, uintptr_t sp) {
  rz_scan(scanner,
          (struct rz_range){(uintptr_t)&thread->argument, (uintptr_t)(&thread->argument + 1)});
  struct rz_range signal_stack = {(uintptr_t)thread->signal_stack,
                                  (uintptr_t)thread->signal_stack + RZ_SIGNAL_STACK_SIZE};
  if (thread->signal_stack && rz_range_has(signal_stack, sp))
    rz_scan(scanner, (struct rz_range){sp, signal_stack.end});
  rz_mode_scan_thread(thread, scanner);
}

bool rz_scan_roots(struct rz_scanner *scanner, const struct rz_stack_top *top) {
  if (!skipped)
    skipped = rz_private_memory(SKIPPED_LIMIT * sizeof *skipped);
  skipped_count = 0;
  skip_range(rz_mode_reserved());
  skip_range((struct rz_range){RZ_HEAP_BASE, RZ_PRIVATE_BASE + RZ_PRIVATE_SIZE});
  skip_dead_stacks(top);
  rz_scan(scanner, (struct rz_range){(uintptr_t)&top->registers, (uintptr_t)(&top->registers + 1)});
  RZ_FOR_EACH_THREAD (thread) {
    scan_thread(scanner, thread, thread == rz_self ? top->sp : RZ_LOAD(thread->stopped_at));
  }
  return scan_mappings(scanner);
}
