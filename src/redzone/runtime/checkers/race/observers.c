// Calls the program's hooks, and answers the questions of <sanitizer/tsan_interface.h> that its
// __tsan_on_report may ask. A question about a part that the report lacks gives 0.
#include "findings/arena.h"
#include "findings/record.h"
#include "findings/text.h"

struct report_parts {
  size_t count;
  const struct rz_field *list[64];
};

// A copy of the latest record, sorted into TSan's kinds of part. Under rz_finding_lock.
static struct observed_report {
  const struct rz_field *record;
  struct report_parts accesses, stacks, locks, threads;
} observed_report;
static struct rz_arena observed_arena;
static RZ_THREAD_LOCAL const struct observed_report *current_report;

extern void __tsan_on_initialize(void) __attribute__((weak));
extern int __tsan_on_finalize(int has_failed) __attribute__((weak));
extern void __tsan_on_report(const struct observed_report *report) __attribute__((weak));

void race_on_started(void) {
  if (__tsan_on_initialize)
    __tsan_on_initialize();
}

bool race_answer_has_failed(bool has_failed) {
  return __tsan_on_finalize ? __tsan_on_finalize(has_failed) : has_failed;
}

// With those that follow it. The hook runs once the finding is shown, and its record has gone by
// then.
static struct rz_field *copy_fields(const struct rz_field *field) {
  if (!field)
    return NULL;
  struct rz_field *copy = rz_arena_take(&observed_arena, sizeof *copy);
  *copy = *field;
  copy->next = copy_fields(field->next);
  if (field->type == RZ_FIELD_OBJECT || field->type == RZ_FIELD_LIST) {
    copy->first = copy_fields(field->first);
  } else if (field->type == RZ_FIELD_STACK) {
    size_t size = sizeof *field->calls;
    for (const uintptr_t *call = field->calls; *call; call++)
      size += sizeof *call;
    copy->calls = rz_memcpy(rz_arena_take(&observed_arena, size), field->calls, size);
  }
  return copy;
}

static void add_part(struct report_parts *parts, const struct rz_field *part) {
  if (part && parts->count < RZ_COUNT(parts->list))
    parts->list[parts->count++] = part;
}

static const struct rz_field *first_in_list(const struct rz_field *object, const char *key) {
  return rz_field(object, key) ? rz_field(object, key)->first : NULL;
}

static void add_parts_of_side(struct observed_report *report, const struct rz_field *side) {
  if (rz_field(side, "access"))
    add_part(&report->accesses, side);
  else
    add_part(&report->stacks, rz_field(side, "stack"));
  add_part(&report->threads, rz_field(side, "thread"));
  add_part(&report->threads, rz_field(side, "other_thread"));
  for (const struct rz_field *lock = first_in_list(side, "locks"); lock; lock = lock->next)
    add_part(&report->locks, lock);
}

// UBSan's checks and crashes are no reports of TSan's.
void race_on_finding(const struct rz_field *record) {
  struct observed_report *report = &observed_report;
  report->record = NULL;
  if (!__tsan_on_report || rz_field(record, "check") || rz_field(record, "signal"))
    return;
  rz_arena_clear(&observed_arena);
  record = copy_fields(record);
  *report = (struct observed_report){.record = record};
  const struct rz_field *step = first_in_list(record, "cycle");
  if (!step) {
    add_parts_of_side(report, record);
    add_parts_of_side(report, rz_field(record, "previous"));
  }
  for (; step; step = step->next) {
    add_part(&report->stacks,
             rz_field(rz_field(step, "wants"), "taken") ?: rz_field(step, "joins"));
    add_part(&report->locks, rz_field(step, "holds"));
    add_part(&report->threads, rz_field(step, "thread"));
  }
}

void race_on_finding_shown(void) {
  current_report = observed_report.record ? &observed_report : NULL;
  if (current_report)
    __tsan_on_report(current_report);
  current_report = NULL;
}

RZ_EXPORT const struct observed_report *__tsan_get_current_report(void) { return current_report; }

// As return addresses. The caller knows their end by a null, if there is room for one.
static void give_stack(const struct rz_field *stack, uintptr_t *pcs, size_t room) {
  size_t count = 0;
  for (; stack && stack->calls[count] && count < room; count++)
    pcs[count] = stack->calls[count] + 1;
  if (count < room)
    pcs[count] = 0;
}

static const char *description_of(const struct rz_field *record) {
  static const char *const descriptions[][2] = {
      {"use-after-free", "heap-use-after-free"},
      {"signal-handler-spoils-errno", "errno-in-signal-handler"},
      {"double-lock", "mutex-double-lock"},
      {"bad-unlock", "mutex-bad-unlock"},
      {"bad-read-lock", "mutex-bad-read-lock"},
      {"bad-read-unlock", "mutex-bad-read-unlock"},
      {"destroy-locked", "mutex-destroy-locked"},
      {"invalid-mutex", "mutex-invalid-access"},
      {"held-in-wrong-context", "mutex-held-in-wrong-context"},
  };
  const char *kind = rz_field_text(record, rz_field(record, "problem") ? "problem" : "error");
  for (size_t i = 0; i < RZ_COUNT(descriptions); i++)
    if (rz_text_equals(kind, descriptions[i][0]))
      return descriptions[i][1];
  return kind;
}

// Null if the report is about none.
static const char *type_of_location(const struct rz_field *record) {
  if (rz_field(record, "region"))
    return rz_field_text(rz_field(record, "region"), "kind");
  if (rz_field(record, "descriptor"))
    return "fd";
  return rz_field(record, "global") ? "global" : NULL;
}

static size_t threads_in_cycle(const struct observed_report *report) {
  return rz_field(report->record, "cycle") ? report->threads.count : 0;
}

RZ_EXPORT int __tsan_get_report_data(const struct observed_report *report, const char **description,
                                     int *repeats, int *stacks, int *accesses, int *locations,
                                     int *mutexes, int *threads, int *unique_threads,
                                     uintptr_t *sleep_pcs, size_t room) {
  *description = description_of(report->record);
  *repeats = (int)rz_field_number(report->record, "occurrences");
  *stacks = (int)report->stacks.count;
  *accesses = (int)report->accesses.count;
  *locations = type_of_location(report->record) != NULL;
  *mutexes = (int)report->locks.count;
  *threads = (int)report->threads.count;
  *unique_threads = (int)threads_in_cycle(report);
  give_stack(NULL, sleep_pcs, room);
  return true;
}

RZ_EXPORT int __tsan_get_report_stack(const struct observed_report *report, size_t index,
                                      uintptr_t *pcs, size_t room) {
  if (index >= report->stacks.count)
    return false;
  give_stack(report->stacks.list[index], pcs, room);
  return true;
}

RZ_EXPORT int __tsan_get_report_mop(const struct observed_report *report, size_t index, int *thread,
                                    uintptr_t *address, int *size, int *is_write, int *is_atomic,
                                    uintptr_t *pcs, size_t room) {
  if (index >= report->accesses.count)
    return false;
  const struct rz_field *access = report->accesses.list[index];
  *thread = (int)rz_field_number(rz_field(access, "thread"), "id");
  *address = rz_field_number(access, "address");
  *size = (int)rz_field_number(access, "size");
  *is_write = !rz_text_equals(rz_field_text(access, "access"), "read");
  *is_atomic = (int)rz_field_number(access, "atomic");
  give_stack(rz_field(access, "stack"), pcs, room);
  return true;
}

// Only the reporter knows a global's extent, so that is given as 0.
RZ_EXPORT int __tsan_get_report_loc(const struct observed_report *report, size_t index,
                                    const char **type, uintptr_t *address, uintptr_t *begin,
                                    size_t *size, int *thread, int *fd, int *is_suppressable,
                                    uintptr_t *pcs, size_t room) {
  const struct rz_field *record = report->record;
  if (index || !type_of_location(record))
    return false;
  const struct rz_field *region = rz_field(record, "region");
  const struct rz_field *allocator = rz_field(region, "allocation_thread");
  *type = type_of_location(record);
  *address = rz_field_number(record, "first_invalid");
  *begin = rz_field_number(region, "begin");
  *size = rz_field_number(region, "size");
  *thread = allocator ? (int)rz_field_number(allocator, "id") : -1;
  *fd = rz_field(record, "descriptor") ? (int)rz_field_number(record, "descriptor") : -1;
  *is_suppressable = rz_field(record, "global") != NULL;
  give_stack(rz_field(region, "allocation_stack"), pcs, room);
  return true;
}

RZ_EXPORT int __tsan_get_report_loc_object_type(const struct observed_report *report, size_t index,
                                                const char **type) {
  const struct rz_field *known = rz_field(report->record, "object_type");
  *type = known ? known->text : NULL;
  return !index;
}

// A lock's address also serves as its id.
RZ_EXPORT int __tsan_get_report_mutex(const struct observed_report *report, size_t index,
                                      uint64_t *id, uintptr_t *address, int *is_destroyed,
                                      uintptr_t *pcs, size_t room) {
  if (index >= report->locks.count)
    return false;
  const struct rz_field *lock = report->locks.list[index];
  *id = *address = rz_field_number(lock, "address");
  *is_destroyed = (int)rz_field_number(lock, "destroyed");
  give_stack(rz_field(lock, "made") ?: rz_field(lock, "taken"), pcs, room);
  return true;
}

RZ_EXPORT int __tsan_get_report_thread(const struct observed_report *report, size_t index, int *id,
                                       uint64_t *tid, int *is_running, const char **name,
                                       int *parent, uintptr_t *pcs, size_t room) {
  if (index >= report->threads.count)
    return false;
  const struct rz_field *thread = report->threads.list[index];
  *id = (int)rz_field_number(thread, "id");
  *tid = rz_tid_of(*id);
  *is_running = *tid != 0;
  *name = rz_field(thread, "name") ? rz_field_text(thread, "name") : NULL;
  *parent = (int)rz_field_number(thread, "parent");
  give_stack(rz_field(thread, "created"), pcs, room);
  return true;
}

RZ_EXPORT int __tsan_get_report_unique_tid(const struct observed_report *report, size_t index,
                                           int *id) {
  if (index >= threads_in_cycle(report))
    return false;
  *id = (int)rz_field_number(report->threads.list[index], "id");
  return true;
}
