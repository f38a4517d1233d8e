#include "process/vmas.h"

#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

// A line of /proc/self/maps starts "BEGIN-END rwxp OFFSET MAJOR:MINOR INODE".
static struct rz_vma parse_vma(const char *line) {
  struct rz_vma vma = {0};
  vma.range.begin = rz_parse_number(&line, 16);
  line++;
  vma.range.end = rz_parse_number(&line, 16);
  vma.is_readable = line[1] == 'r';
  vma.is_shared = line[4] == 's';
  bool is_writable = line[2] == 'w';
  line += sizeof " rwxp";
  for (int field = 0; field < 3; field++, line++)
    rz_parse_number(&line, 16);
  // Anonymous memory may have been frozen after use.
  vma.is_constant = !is_writable && rz_parse_number(&line, 10) != 0;
  return vma;
}

// The kernel may have merged a reserved range with its neighbours.
static void visit_in_parts(struct rz_vma vma, rz_vma_visitor *visit, void *argument) {
  uintptr_t end = vma.range.end;
  for (size_t i = 0; vma.range.begin < end; vma.range.begin = vma.range.end) {
    while (i < rz_reserved_count && rz_reserved[i].end <= vma.range.begin)
      i++;
    struct rz_range next = i < rz_reserved_count ? rz_reserved[i] : (struct rz_range){end, end};
    vma.is_reserved = next.begin <= vma.range.begin;
    vma.range.end = rz_min(end, vma.is_reserved ? next.end : next.begin);
    visit(vma, argument);
  }
}

static bool read_vmas(int maps, rz_vma_visitor *visit, void *argument) {
  char chunk[1024] = {0};
  char line[128];
  size_t length = 0;
  long size;
  while ((size = RZ_SYSCALL(read, maps, chunk, sizeof chunk)) > 0)
    for (long i = 0; i < size; i++) {
      if (chunk[i] == '\n') {
        line[length] = 0;
        length = 0;
        visit_in_parts(parse_vma(line), visit, argument);
      } else if (length < sizeof line - 1) {
        line[length++] = chunk[i];
      }
    }
  return size == 0;
}

static bool is_all_mapped(uintptr_t begin, size_t size) {
  return RZ_SYSCALL(msync, begin, size, MS_ASYNC) == 0;
}

// Nothing can be mapped at the lowest and highest addresses, or, on older kernels, just below a
// stack. A page there is neither mapped nor free.
static bool is_all_free(uintptr_t begin, size_t size) {
  long result =
      RZ_SYSCALL(mmap, begin, size, PROT_NONE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
  if (result >= 0)
    RZ_SYSCALL(munmap, result, size);
  return result == (long)begin;
}

// The most bytes from `begin` on for which `holds`, by doubling and then halving the step.
static size_t longest_run(uintptr_t begin, bool (*holds)(uintptr_t begin, size_t size)) {
  size_t size = 0;
  size_t step = RZ_PAGE;
  for (; holds(begin + size, step); step *= 2)
    size += step;
  while ((step /= 2) >= RZ_PAGE)
    size += holds(begin + size, step) ? step : 0;
  return size;
}

static bool try_vmas(rz_vma_visitor *visit, void *argument) {
  enum { MOST_UNUSABLE_PAGES = 1 << 16 };
  uintptr_t stack = rz_align_down(rz_stack_pointer(), RZ_PAGE);
  if (!is_all_mapped(stack, RZ_PAGE))
    return false;
  size_t unusable = 0;
  for (uintptr_t at = 0; at < RZ_ADDRESS_LIMIT;) {
    size_t mapped = longest_run(at, is_all_mapped);
    if (mapped)
      visit_in_parts((struct rz_vma){{at, at + mapped}, .is_readable = true}, visit, argument);
    size_t known = mapped ?: longest_run(at, is_all_free);
    if (!known && ++unusable == MOST_UNUSABLE_PAGES)
      return false;
    at += known ?: RZ_PAGE;
  }
  return true;
}

bool rz_vmas_each(rz_vma_visitor *visit, void *argument) {
  long maps = RZ_SYSCALL(openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
  if (maps < 0)
    return try_vmas(visit, argument);
  bool is_whole = read_vmas((int)maps, visit, argument);
  RZ_SYSCALL(close, maps);
  return is_whole;
}

enum { PAGES_AT_ONCE = 2048 };

static struct page_source {
  int pagemap;
  bool may_have_swapped;
  uint64_t entries[PAGES_AT_ONCE];
  uint8_t is_used[PAGES_AT_ONCE];
} *page_source;

void rz_used_pages_open(void) {
  if (!page_source)
    page_source = rz_private_memory(sizeof *page_source);
  page_source->pagemap =
      (int)RZ_SYSCALL(openat, AT_FDCWD, "/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC);
  static struct sysinfo system;
  page_source->may_have_swapped = page_source->pagemap >= 0 || RZ_SYSCALL(sysinfo, &system) != 0 ||
                                  system.freeswap != system.totalswap;
}

void rz_used_pages_close(void) {
  if (page_source->pagemap >= 0)
    RZ_SYSCALL(close, page_source->pagemap);
}

// A private page that still shows its file has not been written.
static bool was_written(uint64_t pagemap_entry, bool is_shared) {
  enum { FILE_OR_SHARED = 61, SWAPPED = 62, PRESENT = 63 };
  bool exists = pagemap_entry >> PRESENT & 1 || pagemap_entry >> SWAPPED & 1;
  return exists && (is_shared || !(pagemap_entry >> FILE_OR_SHARED & 1));
}

// Sets the low bit of each page's `is_used`. False if the kernel will not tell.
static bool find_used_pages(uintptr_t begin, size_t count, bool is_shared) {
  struct page_source *source = page_source;
  size_t size = count * sizeof *source->entries;
  if (RZ_SYSCALL(pread64, source->pagemap, source->entries, size,
                 begin / RZ_PAGE * sizeof *source->entries) != (long)size)
    return !source->may_have_swapped &&
           RZ_SYSCALL(mincore, begin, count * RZ_PAGE, source->is_used) == 0;
  for (size_t i = 0; i < count; i++)
    source->is_used[i] = was_written(source->entries[i], is_shared);
  return true;
}

void rz_used_pages_each(struct rz_vma vma, rz_vma_visitor *visit, void *argument) {
  struct rz_range all = vma.range;
  for (uintptr_t at = rz_align_down(all.begin, RZ_PAGE); at < all.end;) {
    size_t count = rz_min(PAGES_AT_ONCE, (all.end - at + RZ_PAGE - 1) / RZ_PAGE);
    bool is_known = find_used_pages(at, count, vma.is_shared);
    for (size_t first = 0, end; first < count; first = end + 1) {
      for (end = first; end < count && (!is_known || page_source->is_used[end] & 1);)
        end++;
      vma.range = (struct rz_range){rz_max(at + first * RZ_PAGE, all.begin),
                                    rz_min(at + end * RZ_PAGE, all.end)};
      if (end > first)
        visit(vma, argument);
    }
    at += count * RZ_PAGE;
  }
}
