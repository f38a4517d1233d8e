// The address space, and the header that has the rest of what differs between processors.
#pragma once

#include "base/base.h"
#include "config.h"
#include "shared_abi.h"

#define RZ_PAGE ((size_t)4096)

// Of libc's `struct pthread`, and the loader's figure for a thread's static thread-locals.
struct rz_tls_sizes {
  size_t descriptor, variables;
};

// From RZ_HEAP_BASE on lie the heap and then our own tables, below where the kernel puts programs.
#define RZ_HEAP_SPACE ((size_t)1 << RZ_HEAP_SPACE_BITS)
#define RZ_HEAP_SIZE (RZ_HEAP_SPACE / RZ_HEAP_ALIASES) // it is mapped there that many times
#define RZ_PRIVATE_BASE (RZ_HEAP_BASE + RZ_HEAP_SPACE)
#define RZ_PRIVATE_SIZE ((size_t)1 << 40)

#ifdef __aarch64__
#include "base/arch_aarch64.h"
#else
#include "base/arch_x86_64.h"
#endif
