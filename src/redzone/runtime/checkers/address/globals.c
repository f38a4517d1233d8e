#include "checkers/address/globals.h"

#include "base/options.h"
#include "checkers/address/frames.h"
#include "findings/finding.h"
#include "process/start.h"

#include <unistd.h>

struct rz_global {
  uintptr_t padded; // for a thread-local variable, a function that returns this thread's copy
  uintptr_t named;  // what its public name resolves to, or 0 if no other module can define it
  size_t padded_size;
  const struct rz_variable *variable;
};

// The thread-local variables come first.
struct rz_global_table {
  struct rz_global_table *next;
  const struct rz_global *globals;
  uint32_t count, thread_local_count;
  const void *interface; // makes the linker look for the runtime
};

struct rz_lock rz_globals_lock;
static struct rz_global_table *modules;
static uintptr_t unloads;

// The globals in address order, sorted when first needed after a change.
enum { SORTED_LIMIT = 1 << 24 };
static struct rz_range *sorted_globals;
static atomic_size_t sorted_count;
static atomic_bool needs_sorting;

static struct rz_range variable_range(const struct rz_global *global, uintptr_t padded) {
  uintptr_t begin = padded + global->variable->offset;
  return (struct rz_range){begin, begin + global->variable->size};
}

// Fresh memory has a clear shadow, so the middle of a large array costs nothing.
static void poison_padding(const struct rz_global *global, uintptr_t padded) {
  struct rz_range range = variable_range(global, padded);
  uintptr_t end = rz_align_up(range.end, RZ_GRANULE);
  rz_shadow_poison(padded, range.begin - padded, RZ_POISON_GLOBAL);
  rz_shadow_mark_end(range.begin, range.end - range.begin);
  rz_shadow_poison(end, padded + global->padded_size - end, RZ_POISON_GLOBAL);
}

// A thread's areas come in pairs: the padded copy, then the address of its rz_global.
static void poison_thread_locals(struct rz_thread *thread, const struct rz_global_table *module) {
  struct rz_areas *areas = &rz_address_thread(thread)->tls_areas;
  for (const struct rz_global *global = module->globals;
       global < module->globals + module->thread_local_count; global++) {
    uintptr_t padded = ((uintptr_t (*)(void))global->padded)();
    if (rz_areas_push(areas, (struct rz_range){padded, padded + global->padded_size}) &&
        rz_areas_push(areas, (struct rz_range){(uintptr_t)global, 0}))
      poison_padding(global, padded);
  }
}

// Clear a thread's copies of the variables whose rz_global lies in `globals`.
static void clear_thread_locals(struct rz_thread *thread, struct rz_range globals) {
  struct rz_areas *areas = &rz_address_thread(thread)->tls_areas;
  size_t kept = 0;
  for (size_t i = 0; i < areas->count; i += 2) {
    struct rz_range copy = areas->items[i];
    if (rz_range_has(globals, areas->items[i + 1].begin)) {
      rz_shadow_clear(copy.begin, copy.end - copy.begin);
    } else {
      areas->items[kept++] = copy;
      areas->items[kept++] = areas->items[i + 1];
    }
  }
  areas->count = kept;
}

void rz_globals_thread_begin(struct rz_thread *thread) {
  rz_lock(&rz_globals_lock);
  for (const struct rz_global_table *module = modules; module; module = module->next)
    poison_thread_locals(thread, module);
  rz_unlock(&rz_globals_lock);
}

void rz_globals_thread_end(struct rz_thread *thread) {
  rz_lock(&rz_globals_lock);
  clear_thread_locals(thread, (struct rz_range){0, RZ_ADDRESS_LIMIT});
  rz_unlock(&rz_globals_lock);
}

static const struct rz_global *global_holding(uintptr_t address) {
  for (const struct rz_global_table *module = modules; module; module = module->next)
    for (size_t i = module->thread_local_count; i < module->count; i++)
      if (address - module->globals[i].padded < module->globals[i].padded_size)
        return &module->globals[i];
  return NULL;
}

static const struct rz_global *thread_local_holding(uintptr_t address, uintptr_t *padded) {
  RZ_FOR_EACH_THREAD (thread) {
    const struct rz_areas *areas = &rz_address_thread(thread)->tls_areas;
    for (size_t i = 0; i < areas->count; i += 2)
      if (rz_range_has(areas->items[i], address)) {
        *padded = areas->items[i].begin;
        return (const struct rz_global *)areas->items[i + 1].begin;
      }
  }
  return NULL;
}

bool rz_globals_describe(uintptr_t address) {
  rz_lock(&rz_globals_lock);
  const struct rz_global *global = global_holding(address);
  uintptr_t padded = global ? global->padded : 0;
  if (!global)
    global = thread_local_holding(address, &padded);
  if (global)
    rz_variable_record(padded == global->padded ? "global" : "thread-local", global->variable,
                       variable_range(global, padded));
  rz_unlock(&rz_globals_lock);
  return global;
}

struct rz_range rz_globals_variable_at(uintptr_t address) {
  rz_lock(&rz_globals_lock);
  const struct rz_global *global = global_holding(address);
  struct rz_range range = global ? variable_range(global, global->padded) : (struct rz_range){0, 0};
  rz_unlock(&rz_globals_lock);
  return range;
}

// Shell's sort, since libc's would allocate and use registers that our callers do not save.
static RZ_COLD void sort_globals(void) {
  if (!sorted_globals)
    sorted_globals = rz_private_memory(SORTED_LIMIT * sizeof *sorted_globals);
  size_t count = 0;
  for (const struct rz_global_table *module = modules; module; module = module->next)
    for (size_t i = module->thread_local_count; i < module->count && count < SORTED_LIMIT; i++)
      sorted_globals[count++] = variable_range(&module->globals[i], module->globals[i].padded);
  for (size_t gap = count; gap > 1;) {
    gap = gap / 3 + (gap % 3 != 0);
    for (size_t i = gap; i < count; i++) {
      struct rz_range moving = sorted_globals[i];
      size_t at = i;
      for (; at >= gap && sorted_globals[at - gap].begin > moving.begin; at -= gap)
        sorted_globals[at] = sorted_globals[at - gap];
      sorted_globals[at] = moving;
    }
  }
  RZ_STORE(sorted_count, count);
  RZ_STORE(needs_sorting, false);
}

struct rz_cached_variable rz_globals_variable_before(uintptr_t address) {
  if (RZ_LOAD(needs_sorting) && rz_lock_try(&rz_globals_lock)) {
    sort_globals();
    rz_unlock(&rz_globals_lock);
  }
  size_t count = RZ_LOAD(sorted_count);
  if (!count)
    return (struct rz_cached_variable){0};
  const struct rz_range *first = sorted_globals;
  for (; count > 1; count -= count / 2)
    first += first[count / 2].begin <= address ? count / 2 : 0;
  return (struct rz_cached_variable){*first, &unloads, unloads, rz_shadow(first->begin - 1)};
}

static void report_two_definitions(const struct rz_global *hidden, const struct rz_global *chosen) {
  if (!rz_finding_begin_at("odr-violation", (struct rz_trace){NULL, 0}, (uintptr_t)hidden))
    return;
  rz_record_address("address", hidden->named);
  rz_record_number("size", hidden->variable->size);
  rz_place_record("place", rz_follow(&hidden->variable->place));
  rz_variable_record("global", chosen->variable, variable_range(chosen, chosen->padded));
  rz_finding_end();
}

// The loader binds each name to one definition, which hides the others. They wait here until that
// one is registered, which never happens if it is a copy or is in unchecked code.
enum { HIDDEN_LIMIT = 1 << 16 };
static const struct rz_global **hidden_globals;
static size_t hidden_count;

static void check_definitions(const struct rz_global_table *module) {
  if (!hidden_globals)
    hidden_globals = rz_private_memory(HIDDEN_LIMIT * sizeof *hidden_globals);
  for (size_t i = module->thread_local_count; i < module->count; i++) {
    const struct rz_global *global = &module->globals[i];
    if (global->named && global->named - global->padded >= global->padded_size &&
        hidden_count < HIDDEN_LIMIT)
      hidden_globals[hidden_count++] = global;
  }
  for (size_t i = hidden_count; i--;) {
    const struct rz_global *hidden = hidden_globals[i];
    if (*rz_shadow(hidden->named - 1) != RZ_POISON_GLOBAL)
      continue;
    hidden_globals[i] = hidden_globals[--hidden_count];
    const struct rz_global *chosen = global_holding(hidden->named);
    if (chosen && variable_range(chosen, chosen->padded).begin == hidden->named &&
        (rz_options.detect_odr_violation > 1 || chosen->variable->size != hidden->variable->size))
      report_two_definitions(hidden, chosen);
  }
}

RZ_EXPORT void __redzone_register(struct rz_global_table *module) {
  rz_start(environ);
  struct rz_thread *thread = rz_thread_current();
  rz_lock(&rz_globals_lock);
  module->next = modules;
  modules = module;
  needs_sorting = true;
  for (size_t i = module->thread_local_count; i < module->count; i++)
    poison_padding(&module->globals[i], module->globals[i].padded);
  if (thread)
    poison_thread_locals(thread, module);
  rz_unlock(&rz_globals_lock);
  if (rz_options.detect_odr_violation) // the loader's lock keeps the list still
    check_definitions(module);
}

RZ_EXPORT void __redzone_unregister(struct rz_global_table *module) {
  rz_lock(&rz_globals_lock);
  for (struct rz_global_table **link = &modules; *link; link = &(*link)->next)
    if (*link == module) {
      *link = module->next;
      unloads++;
      needs_sorting = true;
      break;
    }
  for (size_t i = module->thread_local_count; i < module->count; i++)
    rz_shadow_clear(module->globals[i].padded, module->globals[i].padded_size);
  for (size_t i = hidden_count; i--;)
    if ((size_t)(hidden_globals[i] - module->globals) < module->count)
      hidden_globals[i] = hidden_globals[--hidden_count];
  struct rz_range thread_locals = {(uintptr_t)module->globals,
                                   (uintptr_t)(module->globals + module->thread_local_count)};
  if (module->thread_local_count)
    RZ_FOR_EACH_THREAD (thread) {
      clear_thread_locals(thread, thread_locals);
    }
  rz_unlock(&rz_globals_lock);
}
