// The checks behind effects/objects.h.
#include "libc/effects/objects.h"

#include "base/arch.h"
#include "base/faults.h"

RZ_NOINLINE void rz_libc_object(const char *via, const volatile void *begin, size_t size,
                                bool is_write) {
  if (!begin || !size)
    return;
  rz_libc_announce(via, (uintptr_t)begin, size, is_write);
  if (is_write)
    rz_on_bytes_set((uintptr_t)begin, size);
}

RZ_NOINLINE void rz_libc_optional_string(const char *via, const char *text, size_t limit,
                                         bool is_write) {
  size_t size = text ? rz_min(rz_libc_length(text, limit, 1) + 1, limit) : 0;
  rz_libc_object(via, text, size, is_write);
  if (!is_write)
    rz_on_bytes_used(via, (uintptr_t)text, size);
}

// How far it is to the end of the page, or 0 if that cannot be read.
static size_t readable_in_page(const char *at) {
  uintptr_t page = rz_ask_address_of((uintptr_t)at) / RZ_PAGE * RZ_PAGE;
  return page && rz_is_readable(page) ? RZ_PAGE - (uintptr_t)at % RZ_PAGE : 0;
}

RZ_NOINLINE bool rz_libc_can_read(const void *begin, size_t size) {
  for (size_t done = 0, step; done < size; done += step) {
    step = readable_in_page((const char *)begin + done);
    if (!step)
      return false;
  }
  return true;
}

RZ_NOINLINE void rz_libc_path(const char *via, const char *path, size_t limit) {
  size_t size = 0;
  for (size_t step; size < limit && (step = rz_min(readable_in_page(path + size), limit - size));) {
    size_t length = rz_strnlen(path + size, step);
    size += length + (length < step);
    if (length < step)
      break;
  }
  LOADS_BYTES(path, size);
  rz_on_bytes_used(via, (uintptr_t)path, size);
}

RZ_NOINLINE void rz_libc_words(const char *via, char *const *words) {
  for (; CAN_READ(words) && (LOADS(words), *words); words++)
    READS_PATH(*words);
}
