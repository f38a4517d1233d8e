// The effects on what a function is given by address. Any such pointer may be null, where the
// argument is optional, or wild, where the kernel answers with EFAULT. Neither is a finding, and
// neither makes these fault. They are calls, to keep a thousand interceptors small.
#pragma once

#include "libc/effects/strings.h"

#include <limits.h>
#include <sys/time.h>
#include <time.h>

#define LOADS(object) \
  (LOADS_BYTES(object, sizeof *(object)), \
   IS_ALL_NEEDED(*(object)) && (object) \
       ? rz_on_bytes_used(via, (uintptr_t)(object), sizeof *(object)) \
       : (void)0)
#define STORES(object) STORES_BYTES(object, sizeof *(object))
#define LOADS_BYTES(begin, size) rz_libc_object(via, begin, size, false)
#define STORES_BYTES(begin, size) rz_libc_object(via, begin, size, true)

// Other types have padding, or members that only some calls need.
#define IS_ALL_NEEDED(object) \
  _Generic(object, \
      struct timespec: 1, \
      struct itimerspec: 1, \
      struct timeval: 1, \
      time_t: 1, \
      default: 0)

// A count that is negative is refused, so nothing is touched.
#define LOADS_ARRAY(items, count) LOADS_BYTES(items, ARRAY_SIZE(items, count))
#define STORES_ARRAY(items, count) STORES_BYTES(items, ARRAY_SIZE(items, count))
#define ARRAY_SIZE(items, count) ((long)(count) > 0 ? rz_times(count, sizeof *(items)) : 0)

// A string that libc itself reads, and one that it has written into `limit` bytes.
#define LOADS_STRING(text) rz_libc_optional_string(via, text, SIZE_MAX, false)
#define STORES_STRING(text, limit) rz_libc_optional_string(via, text, limit, true)

// A string that goes to the kernel unread, and a list of such that a null ends.
#define READS_PATH(path) READS_NAME(path, SIZE_MAX)
#define READS_NAME(name, limit) rz_libc_path(via, name, limit)
#define READS_WORDS(words) rz_libc_words(via, words)

// Whether an effect may itself look at the object. It costs a system call.
#define CAN_READ(object) rz_libc_can_read(object, sizeof *(object))
#define CAN_READ_ARRAY(items, count) rz_libc_can_read(items, ARRAY_SIZE(items, count))

// The kernel goes by words, and no further than the process has descriptors.
#define SELECTS(set, count) \
  STORES_BYTES(set, (count) > 0 ? rz_align_up(rz_min(count, FD_SETSIZE), 64) / 8 : 0)

// Another thread may read what is polled for, since only the answers are written.
#define POLLS(fds, count) \
  rz_libc_object(via, fds, ARRAY_SIZE(fds, count), RZ_FINDS_BAD_ACCESSES); \
  for (size_t i = 0; !RZ_FINDS_BAD_ACCESSES && (fds) && (count) <= INT_MAX && i < (count); i++) \
  STORES(&(fds)[i].revents)

void rz_libc_object(const char *via, const volatile void *begin, size_t size, bool is_write);
void rz_libc_optional_string(const char *via, const char *text, size_t limit, bool is_write);
void rz_libc_path(const char *via, const char *path, size_t limit);
void rz_libc_words(const char *via, char *const *words);
bool rz_libc_can_read(const void *begin, size_t size);
