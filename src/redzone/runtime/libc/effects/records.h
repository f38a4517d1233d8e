// The effects on records whose extent their own contents give.
#pragma once

#include "libc/effects/objects.h"

#include <netinet/in.h>

// A reentrant look-up fills a record, and may use all of a buffer for its strings: the one that
// reads files marks the buffer's last byte.
#define LOOKS_UP(record, buffer, size, found) \
  (STORES(record), STORES_ARRAY(buffer, size), STORES(found))

#define IP_ADDRESS_SIZE(family) \
  ((family) == AF_INET    ? sizeof(struct in_addr) \
   : (family) == AF_INET6 ? sizeof(struct in6_addr) \
                          : 0)

// A directory's entry is only as long as its name.
#define ENTRY_SIZE(entry) (offsetof(struct dirent, d_name) + rz_strlen((entry)->d_name) + 1)

// iconv moves a cursor over what it has read or written.
#define MARKS(mark, cursor, left) \
  char *mark = (cursor) ? *(cursor) : NULL; \
  if (mark) \
  STORES(cursor), STORES(left)
#define PASSED(mark, cursor) ((mark) ? (size_t)(*(cursor) - (mark)) : 0)

// An XDR stream starts with its direction: encoding reads a value, and decoding writes it.
#define XDR_STREAM_SIZE 48
#define CODES(stream, begin, size) \
  (*(stream) <= 1 ? rz_libc_object(via, begin, size, *(stream) == 1) : (void)0)

// A match is sought in the whole string, or else in the range that the first slot gives.
#define MATCHES_IN(text, slots, flags) \
  ((flags) & REG_STARTEND ? LOADS_ARRAY((text) + (slots)->rm_so, (slots)->rm_eo - (slots)->rm_so) \
                          : LOADS_STRING(text))

// The list of getopt_long's options ends with one that has no name.
#define LOADS_OPTIONS(options) \
  for (const struct option *each = options; each && (LOADS(&each->name), each->name); each++) \
  LOADS(each), LOADS_STRING(each->name)

// The call replaces a count of the items that there is room for with that of all there are.
#define HAS_ROOM(count) size_t room = (count)

// What every processor's getcontext fills. The rest is sized for registers that it may not have.
#define CONTEXT_SIZE (offsetof(ucontext_t, uc_sigmask) + sizeof(long))

static inline size_t rz_terminators_in(const char *text, size_t size) {
  size_t count = 0;
  while (size--)
    count += !text[size];
  return count;
}

// The function is replaced along with those that share its handles, so that code which is bound to
// an old version gets the same, current one of each.
#define SHARES_HANDLES (void)via
