// Keeps the globals that a file constructs at start-up poisoned until its initialisers begin, so
// that another file's cannot use them first. instrument/address/init_order.py is the other end.
//
// Under strict_init_order a file's globals are poisoned again when it has finished, until every
// file of its executable or library has. Each global changes state a fixed number of times, so the
// cost does not grow with the square of the number of files.
#include "base/options.h"
#include "checkers/address/globals.h"
#include "checkers/address/shadow.h"

struct rz_init_record {
  struct rz_init_record *next, **link; // among `waiting`, if `link` is set
  bool has_begun, is_counted;
  uint32_t : 32;
  uint32_t count, initializers_left;
  struct {
    uintptr_t begin;
    size_t size;
  } globals[];
};
_Static_assert(offsetof(struct rz_init_record, count) == RZ_INIT_RECORD_HEADER,
               "as the pass has it");

// All under rz_globals_lock.
static struct rz_init_record *waiting; // the files whose globals are poisoned
static size_t unfinished_files;
static bool has_any_begun;
static bool has_strict_check_ended; // for this executable or library

static void poison_file(struct rz_init_record *file) {
  for (size_t i = 0; i < file->count; i++)
    rz_shadow_poison(file->globals[i].begin, file->globals[i].size, RZ_POISON_UNINITIALIZED);
  file->next = waiting;
  file->link = &waiting;
  if (waiting)
    waiting->link = &file->next;
  waiting = file;
}

static void unpoison_file(struct rz_init_record *file) {
  if (!file->link)
    return;
  for (size_t i = 0; i < file->count; i++) {
    rz_shadow_clear(file->globals[i].begin, file->globals[i].size);
    rz_shadow_mark_end(file->globals[i].begin, file->globals[i].size);
  }
  *file->link = file->next;
  if (file->next)
    file->next->link = file->link;
  file->link = NULL;
}

// A thread or a library that an initialiser starts may rightly use all that has been constructed.
static void end_strict_check(void) {
  if (!rz_options.strict_init_order || has_strict_check_ended)
    return;
  has_strict_check_ended = true;
  for (struct rz_init_record *file = waiting; file; file = file->next)
    if (file->has_begun)
      unpoison_file(file);
}

// Every file of an executable or library is registered before the first of them begins.
RZ_EXPORT void __redzone_register_init(struct rz_init_record *file) {
  if (!rz_options.check_initialization_order && !rz_options.strict_init_order)
    return;
  rz_lock(&rz_globals_lock);
  if (!unfinished_files)
    has_any_begun = has_strict_check_ended = false;
  if (has_any_begun)
    end_strict_check();
  if (!file->has_begun) { // as it has, if it took a priority that is reserved
    file->is_counted = true;
    unfinished_files++;
    poison_file(file);
  }
  rz_unlock(&rz_globals_lock);
}

RZ_EXPORT void __redzone_begin_init(struct rz_init_record *file) {
  if (file->has_begun && !file->link) // a constructor may also be called as a plain function
    return;
  rz_lock(&rz_globals_lock);
  file->has_begun = true;
  has_any_begun |= file->is_counted;
  unpoison_file(file);
  rz_unlock(&rz_globals_lock);
}

RZ_EXPORT void __redzone_end_init(struct rz_init_record *file) {
  if (!file->is_counted)
    return;
  rz_lock(&rz_globals_lock);
  if (!--file->initializers_left && !--unfinished_files)
    end_strict_check();
  if (rz_options.strict_init_order && !has_strict_check_ended)
    poison_file(file);
  rz_unlock(&rz_globals_lock);
}

void address_on_thread_creating(struct rz_thread *child) {
  if (!rz_options.strict_init_order)
    return;
  rz_lock(&rz_globals_lock);
  end_strict_check();
  rz_unlock(&rz_globals_lock);
}

// If an initialiser exits, the destructors of what it has constructed may use any global.
void address_on_exit_called(void) {
  if (!waiting || !rz_lock_try(&rz_globals_lock)) // a signal handler may have interrupted us
    return;
  while (waiting)
    unpoison_file(waiting);
  rz_unlock(&rz_globals_lock);
}
