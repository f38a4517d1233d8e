// Keeps the modules' files at hand, and reads their ELF sections and symbols.
#include "findings/images.h"

#include "findings/arena.h"
#include "findings/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_IMAGES = 4096 };
static struct rz_image *_Atomic image_table; // in private memory, which no sweep has to scan
static atomic_size_t image_count;

static struct rz_image *images(void) {
  struct rz_image *none = NULL;
  if (!image_table)
    atomic_compare_exchange_strong(&image_table, &none,
                                   rz_private_memory(MOST_IMAGES * sizeof *none));
  return image_table;
}

static const char *program_path(void) {
  static char path[PATH_MAX];
  // An emulator knows only the first, which is gone once the main thread has ended.
  if (!path[0] && RZ_SYSCALL(readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1) < 0)
    RZ_SYSCALL(readlinkat, AT_FDCWD, "/proc/thread-self/exe", path, sizeof path - 1);
  return path[0] ? path : (const char *)getauxval(AT_EXECFN) ?: "";
}

static struct rz_loaded loaded_from(const struct dl_phdr_info *info) {
  return (struct rz_loaded){info->dlpi_name[0] ? info->dlpi_name : program_path(), info->dlpi_addr,
                            info->dlpi_phdr, info->dlpi_phnum};
}

struct loaded_search {
  uintptr_t address;
  unsigned flags;
  struct rz_loaded *result;
};

static int take_loaded_if_inside(struct dl_phdr_info *info, size_t size, void *argument) {
  (void)size;
  const struct loaded_search *wanted = argument;
  for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++)
    if (part->p_type == PT_LOAD && part->p_flags & wanted->flags &&
        wanted->address - info->dlpi_addr - part->p_vaddr < part->p_memsz) {
      *wanted->result = loaded_from(info);
      return true;
    }
  return false;
}

bool rz_loaded_at(uintptr_t address, unsigned flags, struct rz_loaded *module) {
  module->path = NULL;
  rz_modules_near(address, take_loaded_if_inside, &(struct loaded_search){address, flags, module});
  return module->path;
}

struct rz_range rz_loaded_build_id(const struct rz_loaded *module) {
  for (size_t i = 0; i < module->segment_count; i++) {
    const ElfW(Phdr) *segment = &module->segments[i];
    uintptr_t at = module->bias + segment->p_vaddr;
    uintptr_t end = segment->p_type == PT_NOTE ? at + segment->p_memsz : at;
    size_t alignment = rz_max(segment->p_align, 4);
    while (at + sizeof(ElfW(Nhdr)) <= end) {
      const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)at;
      uintptr_t contents = at + rz_align_up(sizeof *note + note->n_namesz, alignment);
      if (note->n_type == NT_GNU_BUILD_ID && rz_has_prefix((const char *)(note + 1), "GNU"))
        return (struct rz_range){contents, contents + note->n_descsz};
      at = contents + rz_align_up(note->n_descsz, alignment);
    }
  }
  return (struct rz_range){0, 0};
}

// Without access until it is needed, so that mlockall does not read it in.
static struct rz_image *map_image(const char *path, uintptr_t bias) {
  long fd = RZ_SYSCALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0)
    return NULL;
  long size = RZ_SYSCALL(lseek, fd, 0, SEEK_END);
  size_t index = size > 0 ? image_count++ : MOST_IMAGES;
  long begin = index < MOST_IMAGES ? RZ_SYSCALL(mmap, NULL, size, PROT_NONE, MAP_PRIVATE, fd) : -1;
  RZ_SYSCALL(close, fd);
  if (begin < 0)
    return NULL;
  struct rz_image *image = &images()[index];
  image->bias = bias;
  image->bytes = (const char *)begin;
  image->size = size;
  RZ_STORE(image->is_listed, true);
  return image;
}

static bool image_has(const struct rz_image *image, size_t offset, size_t size) {
  return offset <= image->size && size <= image->size - offset;
}

static bool image_holds(const struct rz_image *image, size_t offset, const void *bytes,
                        size_t size) {
  return image_has(image, offset, size) && !rz_bytes_compare(image->bytes + offset, bytes, size);
}

// Another build would give names that look right and are wrong. The notes hold the build id.
static bool is_image_of(struct rz_image *image, const struct rz_loaded *module) {
  if (!RZ_LOAD(image->is_listed) || image->bias != module->bias)
    return false;
  if (!image->is_readable)
    image->is_readable = !RZ_SYSCALL(mprotect, image->bytes, image->size, PROT_READ);
  const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)image->bytes;
  if (!image->is_readable || !image_has(image, 0, sizeof *header) ||
      !image_holds(image, header->e_phoff, module->segments,
                   module->segment_count * sizeof *module->segments))
    return false;
  for (size_t i = 0; i < module->segment_count; i++) {
    const ElfW(Phdr) *part = &module->segments[i];
    if (part->p_type == PT_NOTE &&
        !image_holds(image, part->p_offset, (void *)(module->bias + part->p_vaddr), part->p_filesz))
      return false;
  }
  return true;
}

static int keep_image(struct dl_phdr_info *info, size_t size, void *unused) {
  (void)size, (void)unused;
  const char *path = loaded_from(info).path;
  if (*rz_text_until(path, '/') || !info->dlpi_name[0]) // the vDSO has no file
    if (!map_image(path, info->dlpi_addr) && !info->dlpi_name[0])
      map_image("/proc/self/exe", info->dlpi_addr); // it is deleted, or in a closed folder
  return false;
}

void rz_images_keep(void) { dl_iterate_phdr(keep_image, NULL); }

// The libraries that were opened since the start are about to go out of reach.
RZ_REPLACE(int, chroot, const char *path) {
  rz_images_keep();
  long result = RZ_SYSCALL(chroot, path);
  if (result < 0)
    errno = (int)-result;
  return result < 0 ? -1 : 0;
}

struct rz_image *rz_image_of(const struct rz_loaded *module) {
  static struct rz_arena paths;
  static const void *out_of_reach;
  struct rz_image *image = NULL;
  for (size_t i = 0; !image && i < rz_min(image_count, MOST_IMAGES); i++)
    if (is_image_of(&images()[i], module))
      image = &images()[i];
  if (!image && module->segments != out_of_reach) {
    image = map_image(module->path, module->bias);
    if (image && !is_image_of(image, module)) {
      out_of_reach = module->segments;
      image = NULL;
    }
  }
  if (image && !image->path)
    image->path = rz_arena_copy(&paths, module->path, rz_strlen(module->path));
  return image;
}

static struct rz_range contents_of(const struct rz_image *image, const ElfW(Shdr) * section) {
  uintptr_t begin = (uintptr_t)image->bytes + section->sh_offset;
  bool is_there =
      section->sh_type != SHT_NOBITS && image_has(image, section->sh_offset, section->sh_size);
  return (struct rz_range){begin, begin + (is_there ? section->sh_size : 0)};
}

struct rz_range rz_image_section(const struct rz_image *image, const char *name) {
  const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)image->bytes;
  const ElfW(Shdr) *sections = (const ElfW(Shdr) *)(image->bytes + header->e_shoff);
  if (header->e_shstrndx < header->e_shnum &&
      image_has(image, header->e_shoff, header->e_shnum * sizeof *sections))
    for (size_t i = 0; i < header->e_shnum; i++)
      if (image_holds(image, sections[header->e_shstrndx].sh_offset + sections[i].sh_name, name,
                      rz_strlen(name) + 1))
        return contents_of(image, &sections[i]);
  return (struct rz_range){0, 0};
}

static const char *symbol_in(struct rz_range table, struct rz_range names, uintptr_t offset) {
  const char *best = NULL;
  for (uintptr_t at = table.begin; at + sizeof(ElfW(Sym)) <= table.end; at += sizeof(ElfW(Sym))) {
    const ElfW(Sym) *symbol = (const ElfW(Sym) *)at;
    if (offset - symbol->st_value % RZ_ADDRESS_LIMIT >= symbol->st_size ||
        symbol->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) == STT_TLS ||
        symbol->st_name >= names.end - names.begin)
      continue;
    // Of aliases such as __strdup and strdup, the shortest is the one that people know.
    const char *name = (const char *)names.begin + symbol->st_name;
    if (!best || rz_strlen(name) < rz_strlen(best))
      best = name;
  }
  return best;
}

const char *rz_image_symbol(const struct rz_image *image, uintptr_t offset) {
  return symbol_in(rz_image_section(image, ".symtab"), rz_image_section(image, ".strtab"), offset)
             ?: symbol_in(rz_image_section(image, ".dynsym"), rz_image_section(image, ".dynstr"),
                          offset);
}
