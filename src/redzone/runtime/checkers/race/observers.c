// Calls the program's hooks, and answers the questions of <sanitizer/tsan_interface.h> that its
// __tsan_on_report may ask. A question about a part that the report lacks gives 0.
#include "checkers/race/observers.h"

#include "heap/block.h"
#include "process/modules.h"
#include "process/thread.h"

extern void __tsan_on_initialize(void) __attribute__((weak));
extern int __tsan_on_finalize(int has_failed) __attribute__((weak));
extern void __tsan_on_report(const struct rz_race_report *report) __attribute__((weak));

static RZ_THREAD_LOCAL const struct rz_race_report *current_report;

void race_on_started(void) {
  if (__tsan_on_initialize)
    __tsan_on_initialize();
}

bool race_answer_has_failed(bool has_failed) {
  return __tsan_on_finalize ? __tsan_on_finalize(has_failed) : has_failed;
}

void rz_race_observe(const struct rz_race_report *report) {
  current_report = report;
  if (__tsan_on_report)
    __tsan_on_report(report);
  current_report = NULL;
}

RZ_EXPORT const struct rz_race_report *__tsan_get_current_report(void) { return current_report; }

// The caller knows a stack's end by a null, if there is room for one.
static void give_stack(struct rz_trace stack, uintptr_t *pcs, size_t room) {
  size_t count = 0;
  for (size_t i = 0; i < stack.depth && count < room; i++)
    if (!rz_is_runtime_code(stack.pcs[i]))
      pcs[count++] = stack.pcs[i];
  if (count < room)
    pcs[count] = 0;
}

static bool has_location(const struct rz_race_report *report) {
  return rz_block_at(report->address).state || rz_module_at(report->address).path;
}

RZ_EXPORT int __tsan_get_report_data(const struct rz_race_report *report, const char **description,
                                     int *repeats, int *stacks, int *accesses, int *locations,
                                     int *mutexes, int *threads, int *unique_threads,
                                     uintptr_t *sleep_pcs, size_t room) {
  *description = "data-race";
  *repeats = *stacks = *mutexes = *unique_threads = 0;
  *accesses = *threads = RZ_COUNT(report->accesses);
  *locations = has_location(report);
  give_stack((struct rz_trace){0}, sleep_pcs, room);
  return true;
}

RZ_EXPORT int __tsan_get_report_mop(const struct rz_race_report *report, size_t index, int *thread,
                                    uintptr_t *address, int *size, int *is_write, int *is_atomic,
                                    uintptr_t *pcs, size_t room) {
  if (index >= RZ_COUNT(report->accesses))
    return false;
  const struct rz_racing_access *access = &report->accesses[index];
  *thread = access->thread;
  *address = access->address;
  *size = (int)access->size;
  *is_write = access->is_write;
  *is_atomic = access->is_atomic;
  give_stack(access->stack, pcs, room);
  return true;
}

// Only the reporter knows a global's extent, so that is given as 0.
RZ_EXPORT int __tsan_get_report_loc(const struct rz_race_report *report, size_t index,
                                    const char **type, uintptr_t *address, uintptr_t *begin,
                                    size_t *size, int *thread, int *fd, int *is_suppressable,
                                    uintptr_t *pcs, size_t room) {
  if (index || !has_location(report))
    return false;
  struct rz_block block = rz_block_at(report->address);
  *type = block.state ? "heap" : "global";
  *address = report->address;
  *begin = block.state ? block.begin : 0;
  *size = block.state ? block.size : 0;
  *thread = block.state ? block.header->allocating_thread : -1;
  *fd = -1;
  *is_suppressable = !block.state;
  give_stack(rz_trace_get(block.state ? block.header->allocated : 0), pcs, room);
  return true;
}

RZ_EXPORT int __tsan_get_report_thread(const struct rz_race_report *report, size_t index, int *id,
                                       uint64_t *tid, int *is_running, const char **name,
                                       int *parent, uintptr_t *pcs, size_t room) {
  if (index >= RZ_COUNT(report->accesses))
    return false;
  *id = report->accesses[index].thread;
  *tid = 0;
  RZ_FOR_EACH_THREAD (thread) {
    if ((int)thread->id == *id && RZ_LOAD(thread->state) == RZ_THREAD_RUNNING)
      *tid = thread->tid;
  }
  *is_running = *tid != 0;
  *name = NULL;
  *parent = (int)rz_thread_origins[*id].parent;
  give_stack(rz_trace_get(rz_thread_origins[*id].created), pcs, room);
  return true;
}

// Only TSan's other kinds of report have these parts.
RZ_EXPORT int __tsan_get_report_stack(void) { return false; }
RZ_EXPORT int __tsan_get_report_mutex(void) { return false; }
RZ_EXPORT int __tsan_get_report_unique_tid(void) { return false; }
