// The executable and the libraries of the process.
#pragma once

#include "base/base.h"

#include <link.h>

struct rz_module {
  const char *path; // null if there is no such module, and empty for the program
  struct rz_range range;
};

struct rz_module rz_module_at(uintptr_t address);
struct rz_range rz_module_range(const struct dl_phdr_info *info);

typedef int rz_module_visitor(struct dl_phdr_info *module, size_t size, void *argument);

// Like dl_iterate_phdr, for where the loader's lock could be held for good, as in malloc after a
// fork. False if it had to leave some out. A module may be unloaded while it is being visited.
bool rz_modules_each_unlocked(rz_module_visitor *visit, void *argument);

// Like dl_iterate_phdr, but it may leave out the modules that don't hold `address`. After
// rz_modules_avoid_locks it takes no lock.
void rz_modules_near(uintptr_t address, rz_module_visitor *visit, void *argument);
void rz_modules_avoid_locks(void);
