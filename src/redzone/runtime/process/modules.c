#include "process/modules.h"

#include "base/faults.h"

#include <dlfcn.h>
#include <sys/auxv.h>

struct rz_range rz_module_range(const struct dl_phdr_info *info) {
  struct rz_range range = {UINTPTR_MAX, 0};
  for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++)
    if (part->p_type == PT_LOAD) {
      range.begin = rz_min(range.begin, info->dlpi_addr + part->p_vaddr);
      range.end = rz_max(range.end, info->dlpi_addr + part->p_vaddr + part->p_memsz);
    }
  return range;
}

static int take_if_inside(struct dl_phdr_info *info, size_t size, void *argument) {
  (void)size;
  struct rz_module *module = argument;
  struct rz_range range = rz_module_range(info);
  if (!range.end || !rz_range_has(range, module->range.begin))
    return false;
  *module = (struct rz_module){info->dlpi_name, range};
  return true;
}

struct rz_module rz_module_at(uintptr_t address) {
  struct rz_module module = {.range = {address, address}};
  dl_iterate_phdr(take_if_inside, &module);
  return module;
}

// A module's header is at its base, unless it is linked at a fixed address as only programs are.
static bool describe_module(const struct link_map *map, struct dl_phdr_info *info) {
  info->dlpi_addr = map->l_addr;
  info->dlpi_name = map->l_name;
  if (map == _r_debug.r_map) {
    info->dlpi_phdr = (const void *)getauxval(AT_PHDR);
    info->dlpi_phnum = getauxval(AT_PHNUM);
    return true;
  }
  enum { ELF_MAGIC = 0x464c457f };
  if (!rz_word_equals(map->l_addr, ELF_MAGIC))
    return false;
  const ElfW(Ehdr) *header = (const void *)map->l_addr;
  info->dlpi_phdr = (const void *)(map->l_addr + header->e_phoff);
  info->dlpi_phnum = header->e_phnum;
  return true;
}

bool rz_modules_each_unlocked(rz_module_visitor *visit, void *argument) {
  bool is_whole = true;
  for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
    struct dl_phdr_info info;
    if (((volatile struct r_debug *)&_r_debug)->r_state == RT_DELETE)
      return false;
    if (!describe_module(map, &info))
      is_whole = false;
    else if (visit(&info, sizeof info, argument))
      break;
  }
  return is_whole;
}

// The start of glibc's `struct dl_find_object`, which older headers lack.
struct found_object {
  uint64_t flags;
  const ElfW(Ehdr) * start;
  void *end;
  const struct link_map *map;
  uint64_t rest[12];
};
static int (*find_object)(uintptr_t address, struct found_object *result);

static bool avoids_locks;

void rz_modules_avoid_locks(void) {
  avoids_locks = true;
  find_object = dlsym(RTLD_DEFAULT, "_dl_find_object");
  dlerror();
}

void rz_modules_near(uintptr_t address, rz_module_visitor *visit, void *argument) {
  struct found_object found;
  if (find_object && find_object(address, &found) != 0)
    return;
  // A module whose segments lie apart may be found by one that has no header.
  if (!find_object || __builtin_memcmp(found.start->e_ident, ELFMAG, SELFMAG) != 0) {
    if (avoids_locks)
      rz_modules_each_unlocked(visit, argument);
    else
      dl_iterate_phdr(visit, argument);
    return;
  }
  struct dl_phdr_info info = {.dlpi_addr = found.map->l_addr,
                              .dlpi_name = found.map->l_name,
                              .dlpi_phdr =
                                  (const void *)((char *)found.start + found.start->e_phoff),
                              .dlpi_phnum = found.start->e_phnum};
  visit(&info, sizeof info, argument);
}

// The build puts all of the runtime's functions in this section.
extern const char __start_redzone_text[] __attribute__((visibility("hidden")));
extern const char __stop_redzone_text[] __attribute__((visibility("hidden")));

bool rz_is_runtime_code(uintptr_t pc) {
  return pc >= (uintptr_t)__start_redzone_text && pc < (uintptr_t)__stop_redzone_text;
}
