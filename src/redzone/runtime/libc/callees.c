// Tells the system's function from a program's own of the same name, for the rows that are checked
// at their caller.
#include "libc/callees.h"

#include "base/real.h"
#include "base/system.h"
#include "process/modules.h"
#include "process/trace.h"

static const char *const system_libraries[] = {
    "libc.so",    "libm.so",     "libdl.so",    "libpthread.so", "libresolv.so",
    "libutil.so", "libcrypt.so", "libtirpc.so", "libbsd.so",
};

struct callee_search {
  uintptr_t callee;
  bool is_systems;
};

static int judge_module(struct dl_phdr_info *module, size_t size, void *argument) {
  struct callee_search *search = argument;
  if (!rz_range_has(rz_module_range(module), search->callee))
    return false;
  const char *name = module->dlpi_name + rz_strlen(module->dlpi_name);
  while (name > module->dlpi_name && name[-1] != '/')
    name--;
  for (size_t i = 0; i < RZ_COUNT(system_libraries); i++)
    search->is_systems |= rz_has_prefix(name, system_libraries[i]);
  return true;
}

RZ_NOINLINE bool rz_libc_judge_callee(uintptr_t callee, struct rz_callees *known) {
  struct callee_search search = {callee, rz_is_runtime_code(callee)};
  if (!search.is_systems)
    rz_modules_near(callee, judge_module, &search);
  atomic_store_explicit(search.is_systems ? &known->systems : &known->other, callee,
                        memory_order_relaxed);
  return search.is_systems;
}
