// The default hooks of -fsanitize-coverage, and <sanitizer/coverage_interface.h>.
//
// A fuzzer defines the hooks itself. In any other program they do nothing, unless an option asks
// for the files that clang's tool `sancov` reads.
#include "base/options.h"
#include "base/real.h"
#include "base/system.h"
#include "process/modules.h"

#include <fcntl.h>
#include <limits.h>

#define COVERAGE_HOOK(name, ...) \
  RZ_EXPORT __attribute__((weak)) void __sanitizer_cov_##name(__VA_ARGS__)
#define IDLE_HOOK(name) \
  COVERAGE_HOOK(name, void) {}
#define IDLE_HOOKS(name) IDLE_HOOK(name##1) IDLE_HOOK(name##2) IDLE_HOOK(name##4) IDLE_HOOK(name##8)

IDLE_HOOK(bool_flag_init)
IDLE_HOOK(cfs_init)
IDLE_HOOK(trace_pc_indir)
IDLE_HOOK(trace_switch)
IDLE_HOOK(trace_div4)
IDLE_HOOK(trace_div8)
IDLE_HOOK(trace_gep)
IDLE_HOOK(load16)
IDLE_HOOK(store16)
IDLE_HOOKS(trace_cmp)
IDLE_HOOKS(trace_const_cmp)
IDLE_HOOKS(load)
IDLE_HOOKS(store)

RZ_EXPORT __attribute__((weak)) RZ_THREAD_LOCAL uintptr_t __sancov_lowest_stack;

// Those of the module that started last, which is the program unless it has opened a library.
static struct rz_range inline_counters, pc_table;

COVERAGE_HOOK(8bit_counters_init, uintptr_t begin, uintptr_t end) {
  inline_counters = (struct rz_range){begin, end};
}
COVERAGE_HOOK(pcs_init, uintptr_t begin, uintptr_t end) {
  pc_table = (struct rz_range){begin, end};
}

// A module's entry outlasts it.
static struct covered_module {
  char name[NAME_MAX + 1];
  uintptr_t bias;
  struct rz_range range;
  uintptr_t *pcs; // by guard, and 0 until that has been passed
  size_t count;
  struct covered_module *next;
} *covered_modules;

#define MOST_GUARDS ((size_t)1 << 28)
static uintptr_t *pc_by_guard;
static size_t guard_count;

static void name_covered_module(struct covered_module *module, const struct dl_phdr_info *info) {
  const char *name = *info->dlpi_name ? info->dlpi_name : rz_program_name();
  for (const char *at = name; *at; at++)
    name = *at == '/' ? at + 1 : name;
  *module = (struct covered_module){.bias = info->dlpi_addr, .range = rz_module_range(info)};
  rz_memcpy(module->name, name, rz_strnlen(name, NAME_MAX));
}

static int add_covered_module(struct dl_phdr_info *info, size_t size, void *argument) {
  const struct rz_range *guards = argument;
  if (!rz_range_has(rz_module_range(info), guards->begin))
    return 0;
  struct covered_module *module = rz_private_memory(sizeof *module);
  name_covered_module(module, info);
  module->pcs = pc_by_guard + guard_count + 1;
  for (uint32_t *guard = (uint32_t *)guards->begin;
       guard < (uint32_t *)guards->end && guard_count + 1 < MOST_GUARDS; guard++, module->count++)
    *guard = ++guard_count;
  module->next = covered_modules;
  covered_modules = module;
  return 1;
}

// Each object file of a module calls it, with the same arguments.
COVERAGE_HOOK(trace_pc_guard_init, uint32_t *begin, uint32_t *end) {
  if (!rz_options.coverage || begin == end || *begin)
    return;
  if (!pc_by_guard)
    pc_by_guard = rz_private_memory(MOST_GUARDS * sizeof *pc_by_guard);
  rz_modules_near((uintptr_t)begin, add_covered_module,
                  &(struct rz_range){(uintptr_t)begin, (uintptr_t)end});
}

COVERAGE_HOOK(trace_pc_guard, const uint32_t *guard) {
  if (*guard && pc_by_guard)
    pc_by_guard[*guard] = (uintptr_t)__builtin_return_address(0) - 1;
}

static int create_coverage_file(const char *path) {
  int fd = (int)RZ_SYSCALL(openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (fd < 0)
    RZ_SAY("warning: cannot write the coverage file ", path, ".");
  return fd;
}

// Returns how many it has. With a negative `fd`, it only counts.
static size_t write_offsets(int fd, const struct covered_module *module) {
  uintptr_t offsets[64];
  size_t count = 0;
  for (size_t i = 0; i < module->count; i++) {
    if (!rz_range_has(module->range, module->pcs[i]))
      continue;
    offsets[count++ % RZ_COUNT(offsets)] = module->pcs[i] - module->bias;
    if (fd >= 0 && count % RZ_COUNT(offsets) == 0)
      rz_write_all(fd, (const char *)offsets, sizeof offsets);
  }
  if (fd >= 0)
    rz_write_all(fd, (const char *)offsets, count % RZ_COUNT(offsets) * sizeof *offsets);
  return count;
}

static bool has_same_name(const struct covered_module *a, const struct covered_module *b) {
  return rz_has_prefix(a->name, b->name) && rz_has_prefix(b->name, a->name);
}

// DIR/MODULE.PID.sancov, for `module` and for its earlier loads that follow it in its list.
static void write_sancov_file(const struct covered_module *module) {
  static const uint64_t magic = 0xC0BFFFFFFFFFFF64;
  size_t count = 0;
  for (const struct covered_module *load = module; load; load = load->next)
    count += has_same_name(load, module) ? write_offsets(-1, load) : 0;
  char path[RZ_PATH_SIZE] = "";
  const char *const parts[] = {rz_options.coverage_dir, "/", module->name, "."};
  for (size_t i = 0; i < RZ_COUNT(parts); i++)
    rz_path_append(path, parts[i]);
  rz_path_append_pid(path);
  rz_path_append(path, ".sancov");
  int fd = count ? create_coverage_file(path) : -1;
  if (fd < 0)
    return;
  rz_write_all(fd, (const char *)&magic, sizeof magic);
  for (const struct covered_module *load = module; load; load = load->next)
    if (has_same_name(load, module))
      write_offsets(fd, load);
  RZ_SYSCALL(close, fd);
  char buffer[RZ_DIGITS_SIZE];
  RZ_SAY("SanitizerCoverage: ", path, ": ", rz_digits_of(count, 10, buffer), " PCs written");
}

RZ_EXPORT void __sanitizer_cov_dump(void) {
  for (const struct covered_module *module = covered_modules; module; module = module->next) {
    const struct covered_module *latest = covered_modules;
    while (!has_same_name(latest, module))
      latest = latest->next;
    if (latest == module)
      write_sancov_file(module);
  }
}

RZ_EXPORT void __sanitizer_cov_reset(void) {
  if (pc_by_guard)
    rz_zero((uintptr_t)pc_by_guard, (guard_count + 1) * sizeof *pc_by_guard);
}

static int write_given_pcs(struct dl_phdr_info *info, size_t size, void *argument) {
  const struct covered_module *given = argument;
  struct covered_module module;
  name_covered_module(&module, info);
  module.pcs = given->pcs;
  module.count = given->count;
  write_sancov_file(&module);
  return 0;
}

RZ_EXPORT void __sanitizer_dump_coverage(uintptr_t *pcs, size_t count) {
  dl_iterate_phdr(write_given_pcs, &(struct covered_module){.pcs = pcs, .count = count});
}

static void write_coverage_table(const char *path, struct rz_range table) {
  int fd = *path && table.begin ? create_coverage_file(path) : -1;
  if (fd < 0)
    return;
  rz_write_all(fd, (const char *)table.begin, table.end - table.begin);
  RZ_SYSCALL(close, fd);
}

void process_on_ending(void) {
  static atomic_long written_by; // a child of vfork shares it
  if (!covered_modules && !*rz_options.cov_8bit_counters_out && !*rz_options.cov_pcs_out)
    return;
  long pid = RZ_SYSCALL(getpid);
  if (atomic_exchange(&written_by, pid) == pid)
    return;
  __sanitizer_cov_dump();
  write_coverage_table(rz_options.cov_8bit_counters_out, inline_counters);
  write_coverage_table(rz_options.cov_pcs_out, pc_table);
}
