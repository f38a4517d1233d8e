#include "heap/sweep_roots.h"

#include "process/mappings.h"
#include "process/modules.h"
#include "process/thread.h"

#include <dlfcn.h>

// Other threads have theirs at the top of their stacks.
static struct rz_range main_thread_locals;
static uintptr_t first_break;

void rz_sweep_roots_init(void) {
  size_t size = 0;
  size_t alignment;
  void (*ask_loader)(size_t *, size_t *) = dlsym(RTLD_DEFAULT, "_dl_get_tls_static_info");
  if (ask_loader)
    ask_loader(&size, &alignment);
  else
    rz_mappings_give_up();
  main_thread_locals = rz_static_tls((uintptr_t)pthread_self(), size);
  first_break = RZ_SYSCALL(brk, 0);
}

static int scan_globals(struct dl_phdr_info *module, size_t size, void *reader) {
  (void)size;
  for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
       part++) {
    uintptr_t begin = module->dlpi_addr + part->p_vaddr;
    if (part->p_type == PT_LOAD && part->p_flags & PF_W)
      rz_sparse_scan(reader, (struct rz_range){begin, begin + part->p_memsz}, RZ_MAY_BE_UNMAPPED);
  }
  return 0;
}

static void scan_stack(struct rz_sparse_reader *reader, const struct rz_thread *thread,
                       const struct rz_stack_top *top) {
  struct rz_range stack = thread->stack;
  if (!stack.end) // libc started the thread, and keeps its descriptor at the top
    stack.end = rz_align_up(thread->handle, RZ_PAGE);
  uintptr_t deepest = thread->deepest;
  if (thread == rz_self && rz_range_has(thread->stack, top->sp) && !thread->switches_stacks)
    stack.begin = deepest = top->sp;
  rz_sparse_scan_stack(reader, stack, deepest);
}

static void scan_own_mapping(struct rz_sparse_reader *reader, struct rz_mapping mapping) {
  size_t size = mapping.range.end - mapping.range.begin;
  if (mapping.kind == RZ_MAPPING_BACKED && size > RZ_MIB)
    reader->unread += size;
  else if (mapping.kind != RZ_MAPPING_RESERVED)
    rz_sparse_scan(reader, mapping.range, RZ_MAY_BE_UNMAPPED);
}

struct root_scan {
  struct rz_sparse_reader *reader;
  const struct rz_stack_top *top;
};

static void scan_known_memory(void *argument) {
  const struct root_scan *scan = argument;
  if (!rz_modules_each_unlocked(scan_globals, scan->reader))
    scan->reader->unread++;
  rz_sparse_scan(scan->reader, main_thread_locals, RZ_MAY_BE_UNMAPPED);
  RZ_FOR_EACH_THREAD (thread) {
    if (RZ_LOAD(thread->state) == RZ_THREAD_RUNNING)
      scan_stack(scan->reader, thread, scan->top);
  }
  rz_sparse_scan(scan->reader, (struct rz_range){first_break, RZ_SYSCALL(brk, 0)},
                 RZ_MAY_BE_UNMAPPED);
  for (size_t i = 0; i < rz_mapping_count; i++)
    scan_own_mapping(scan->reader, rz_mappings[i]);
}

void rz_sweep_roots_scan(struct rz_sparse_reader *reader, const struct rz_stack_top *top) {
  rz_scan_registers(&reader->scanner, top);
  rz_scan_thread_arguments(&reader->scanner);
  rz_scan_private_stacks(&reader->scanner, top);
  if (!first_break || !rz_mappings_lock()) {
    reader->unread++;
    return;
  }
  // The loader, or a bare system call, may take a page away just after it was found readable.
  if (!rz_survive_faults(scan_known_memory, &(struct root_scan){reader, top}))
    reader->unread++;
  rz_mappings_unlock();
}
