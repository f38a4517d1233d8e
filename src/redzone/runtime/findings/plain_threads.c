#include "findings/plain_threads.h"

#include "findings/output.h"
#include "findings/plain.h"
#include "findings/text.h"

// By the kind of finding or, for the misuse of a lock, by its problem.
const char *rz_tsans_name_for(const struct rz_field *record) {
  static const char *const names[][2] = {
      {"data-race", "data race"},
      {"lock-order-inversion", "lock-order-inversion (potential deadlock)"},
      {"deadlock", "deadlock"},
      {"thread-leak", "thread leak"},
      {"signal-unsafe-call", "signal-unsafe call inside of a signal"},
      {"signal-handler-spoils-errno", "signal handler spoils errno"},
      {"double-lock", "double lock of a mutex"},
      {"bad-unlock", "unlock of an unlocked mutex (or by a wrong thread)"},
      {"bad-read-lock", "read lock of a write locked mutex"},
      {"bad-read-unlock", "read unlock of a write locked mutex"},
      {"destroy-locked", "destroy of a locked mutex"},
      {"invalid-mutex", "use of an invalid mutex (e.g. uninitialized or destroyed)"},
      {"held-in-wrong-context", "mutex held in the wrong context"},
  };
  const char *kind = rz_field_text(record, rz_field(record, "problem") ? "problem" : "error");
  for (size_t i = 0; i < RZ_COUNT(names); i++)
    if (rz_text_equals(kind, names[i][0]))
      return names[i][1];
  return NULL;
}

#define FOR_EACH_IN_LIST(each, list) \
  for (const struct rz_field *each = (list) ? (list)->first : NULL; each; each = each->next)

static void print_actor(const struct rz_field *thread) {
  rz_output(rz_field_number(thread, "id") ? "thread " : "main thread");
  if (rz_field_number(thread, "id"))
    rz_plain_thread(thread);
}

static void print_lock_name(const struct rz_field *lock) {
  rz_output("  Mutex");
  if (*rz_variable_name(lock))
    rz_output(" '%s'", rz_variable_name(lock));
  if (rz_field(lock, "address"))
    rz_output(" (0x%012lx)", rz_field_number(lock, "address"));
}

static void print_lock(const struct rz_field *lock, const char *how) {
  if (rz_field(lock, "taken")) {
    print_lock_name(lock);
    rz_output(" %s%s at:\n", how, rz_field(lock, "shared") ? " for reading" : "");
    rz_plain_stack(lock, "taken");
  }
  if (rz_field(lock, "made")) {
    print_lock_name(lock);
    rz_output(" created at:\n");
    rz_plain_stack(lock, "made");
  }
}

static void print_locks_of(const struct rz_field *side) {
  FOR_EACH_IN_LIST (lock, rz_field(side, "locks"))
    print_lock(lock, "acquired");
}

static void print_side_of_race(const struct rz_field *side, bool is_previous) {
  static const char *const leads[2][2] = {{"", "Atomic "}, {"Previous ", "Previous atomic "}};
  const char *lead = leads[is_previous][rz_field_number(side, "atomic")];
  const char *access = rz_field_text(side, "access");
  rz_output("  %s%s of size %lu at 0x%012lx by ", lead,
            *lead ? access : (*access == 'w' ? "Write" : "Read"),
            rz_field_number(side, "size") ?: 1, rz_field_number(side, "address"));
  print_actor(rz_field(side, "thread"));
  rz_output(":\n");
  rz_plain_stack(side, "stack");
  print_locks_of(side);
}

static void print_race(const struct rz_field *record) {
  print_side_of_race(record, false);
  print_side_of_race(rz_field(record, "previous"), true);
  if (rz_field(record, "descriptor"))
    rz_output("Location is file descriptor %lu\n\n", rz_field_number(record, "descriptor"));
  else if (rz_field(record, "shared_by"))
    rz_output("Location is what all callers of %s share\n\n", rz_field_text(record, "shared_by"));
  else
    rz_plain_object(record);
  rz_plain_creation(rz_field(record, "previous"), "thread");
}

static void print_step(const struct rz_field *step) {
  rz_output("  In ");
  print_actor(rz_field(step, "thread"));
  rz_output(":\n");
  print_lock(rz_field(step, "holds"), "acquired");
  print_lock(rz_field(step, "wants"), "then wanted");
  if (rz_field(step, "joins")) {
    rz_output("  The next thread is awaited at:\n");
    rz_plain_stack(step, "joins");
  }
}

static void print_misuse(const struct rz_field *record) {
  rz_output("  %s", rz_field_text(record, "message"));
  if (rz_field(record, "via"))
    rz_output(", in %s", rz_field_text(record, "via"));
  rz_output(":\n");
  rz_plain_stack(record, "stack");
  print_locks_of(record);
  rz_plain_creation(record, "other_thread");
}

void rz_plain_thread_finding(const struct rz_field *record) {
  rz_output("WARNING: %s: %s (pid=%lu)\n", RZ_CLANGS_TOOL, rz_tsans_name_for(record),
            rz_field_number(record, "pid"));
  if (rz_field(record, "previous"))
    print_race(record);
  else if (rz_field(record, "message"))
    print_misuse(record);
  FOR_EACH_IN_LIST (step, rz_field(record, "cycle"))
    print_step(step);
  rz_plain_related(record);
  rz_plain_creation(record, "thread");
  rz_plain_summary(record, RZ_CLANGS_TOOL);
}
