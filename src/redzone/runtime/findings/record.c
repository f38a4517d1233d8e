#include "findings/record.h"

#include "process/modules.h"

#include <fcntl.h>
#include <limits.h>

// Only leaks come in numbers, and only a runtime with address space of its own finds them.
#define RECORDS_SIZE (rz_reserved_count ? 4 * RZ_GIB : 16 * RZ_MIB)

const char *rz_name_of_mode = RZ_CONFIG_NAME;
static char *records;
static size_t records_used;

static void put_char(char c) {
  if (records_used < RECORDS_SIZE)
    records[records_used++] = c;
}

static void put_word(const char *word) {
  while (*word)
    put_char(*word++);
}

static void put_digits(uint64_t number, unsigned base, int width) {
  if (number >= base || width > 1)
    put_digits(number / base, base, width - 1);
  put_char("0123456789abcdef"[number % base]);
}

static void put_string(const char *text) {
  put_char('"');
  for (; *text; text++) {
    unsigned char c = *text;
    if (c < ' ' || c == '"' || c == '\\' || c == 0x7f) {
      put_word("\\u");
      put_digits(c, 16, 4);
    } else {
      put_char(*text);
    }
  }
  put_char('"');
}

static void put_key(const char *key) {
  char last = records[records_used - 1];
  if (last != '{' && last != '[')
    put_char(',');
  if (key) {
    put_string(key);
    put_char(':');
  }
}

void rz_record_line(void) {
  if (!records)
    records = rz_private_memory(RECORDS_SIZE);
  put_char('{');
}

void rz_record_begin(const char *kind) {
  rz_record_line();
  rz_record_number("redzone_record", RZ_RECORD_VERSION);
  rz_record_text("mode", rz_name_of_mode);
  rz_record_text("error", kind);
  rz_record_number("pid", RZ_SYSCALL(getpid));
}

void rz_record_end(void) { put_word("}\n"); }

struct rz_range rz_records_take(void) {
  struct rz_range taken = {(uintptr_t)records, (uintptr_t)records + records_used};
  records_used = 0;
  return taken;
}

size_t rz_records_size(void) { return records_used; }

void rz_record_open(const char *key, char bracket) {
  put_key(key);
  put_char(bracket);
}

void rz_record_close(char bracket) { put_char(bracket); }

void rz_record_text(const char *key, const char *text) {
  put_key(key);
  put_string(text);
}

void rz_record_number(const char *key, uint64_t number) {
  put_key(key);
  put_digits(number, 10, 1);
}

void rz_record_address(const char *key, uintptr_t address) {
  put_key(key);
  put_word("\"0x");
  put_digits(address, 16, 1);
  put_char('"');
}

void rz_record_flag(const char *key, bool flag) {
  put_key(key);
  put_word(flag ? "true" : "false");
}

static void record_build_id(const struct dl_phdr_info *module, const ElfW(Phdr) * segment) {
  const char *at = (const char *)(module->dlpi_addr + segment->p_vaddr);
  const char *end = at + segment->p_memsz;
  size_t alignment = rz_max(segment->p_align, 4);
  while (at + sizeof(ElfW(Nhdr)) <= end) {
    const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)at;
    const char *contents = at + rz_align_up(sizeof *note + note->n_namesz, alignment);
    if (note->n_type == NT_GNU_BUILD_ID && rz_has_prefix(at + sizeof *note, "GNU")) {
      put_key("build_id");
      put_char('"');
      for (size_t i = 0; i < note->n_descsz; i++)
        put_digits((unsigned char)contents[i], 16, 2);
      put_char('"');
    }
    at = contents + rz_align_up(note->n_descsz, alignment);
  }
}

static const char *program_path(void) {
  static char path[PATH_MAX];
  // An emulator knows only the first, which is gone once the main thread has ended.
  if (!path[0] && RZ_SYSCALL(readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1) < 0)
    RZ_SYSCALL(readlinkat, AT_FDCWD, "/proc/thread-self/exe", path, sizeof path - 1);
  return path;
}

struct wanted_place {
  const char *key;
  uintptr_t address;
  unsigned segment_flags;
};

static int record_place_if_inside(struct dl_phdr_info *module, size_t size, void *argument) {
  (void)size;
  const struct wanted_place *place = argument;
  uintptr_t offset = place->address - module->dlpi_addr;
  const ElfW(Phdr) *segments = module->dlpi_phdr;
  bool inside = false;
  for (int i = 0; i < module->dlpi_phnum; i++)
    inside |= segments[i].p_type == PT_LOAD && segments[i].p_flags & place->segment_flags &&
              offset - segments[i].p_vaddr < segments[i].p_memsz;
  if (!inside)
    return false;
  rz_record_open(place->key, '{');
  rz_record_address("pc", place->address);
  rz_record_text("module", module->dlpi_name[0] ? module->dlpi_name : program_path());
  rz_record_address("offset", offset);
  for (int i = 0; i < module->dlpi_phnum; i++)
    if (segments[i].p_type == PT_NOTE)
      record_build_id(module, &segments[i]);
  rz_record_close('}');
  return true;
}

void rz_record_place_in_module(const char *key, uintptr_t address) {
  rz_modules_near(address, record_place_if_inside, &(struct wanted_place){key, address, PF_R});
}

void rz_record_trace(const char *key, struct rz_trace trace) {
  rz_record_open(key, '[');
  for (size_t i = 0; i < trace.depth; i++) {
    uintptr_t call = (trace.pcs[i] - 1) % RZ_ADDRESS_LIMIT; // without its signature, if it has one
    if (!rz_is_runtime_code(call))
      rz_modules_near(call, record_place_if_inside, &(struct wanted_place){NULL, call, PF_X});
  }
  rz_record_close(']');
}

void rz_record_thread(const char *key, rz_thread_id id) {
  rz_record_open(key, '{');
  rz_record_number("id", id);
  rz_record_number("parent", rz_thread_origins[id].parent);
  rz_record_trace("created", rz_trace_get(rz_thread_origins[id].created));
  rz_record_close('}');
}
