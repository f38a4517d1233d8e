// The files of the program and of its libraries, mapped whole so that their symbols can be read.
// A mapping needs no descriptor, and outlasts chroot, setuid and the file's removal.
#pragma once

#include "process/modules.h"

// A module as it is loaded.
struct rz_loaded {
  const char *path;
  uintptr_t bias; // from an address in the file to that in the process
  const ElfW(Phdr) * segments;
  size_t segment_count;
};

// Finds the module that has `address` in a segment with one of `flags`, such as PF_X.
bool rz_loaded_at(uintptr_t address, unsigned flags, struct rz_loaded *module);

// Empty if it has none.
struct rz_range rz_loaded_build_id(const struct rz_loaded *module);

struct rz_image {
  uintptr_t bias;
  const char *bytes;
  size_t size;
  atomic_bool is_listed;
  bool is_readable;
  const char *path;  // set when it is first read
  void *line_tables; // for libraries.c
};

// Map those that are loaded now. That reads none of them.
void rz_images_keep(void);

// Null if the file is out of reach, or is another build by now. For whoever may write records.
struct rz_image *rz_image_of(const struct rz_loaded *module);

// Empty if there is none.
struct rz_range rz_image_section(const struct rz_image *image, const char *name);

// The mangled name of the function or variable at an address in the file, or null.
const char *rz_image_symbol(const struct rz_image *image, uintptr_t offset);
