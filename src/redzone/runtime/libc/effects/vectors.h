// The effects of scattered input and gathered output.
#pragma once

#include "libc/effects/objects.h"

#include <limits.h>
#include <sys/socket.h>
#include <sys/uio.h>

// MSG_TRUNC makes a TCP socket count bytes that it discards.
#define IS_KEPT(flags) !((flags) & MSG_TRUNC)

#define LONGEST_ADDRESS sizeof(struct sockaddr_storage)
// A longer one is refused unread.
#define LOADS_ADDRESS(address, size) LOADS_BYTES(address, (size) <= LONGEST_ADDRESS ? (size) : 0)

// The kernel cuts an address or a value to the room that `*size` gives, and then puts its whole
// length there.
#define OFFERS(to, size) socklen_t offered = (to) && CAN_READ(size) ? *(size) : 0
#define ANSWERED(to, size) \
  if (to) \
  STORES(size), STORES_BYTES(to, offered ? rz_min(offered, *(size)) : 0)
#define OFFERS_MESSAGE(message) socklen_t offered = CAN_READ(message) ? (message)->msg_namelen : 0
#define ANSWERED_MESSAGE(message) \
  (STORES_BYTES((message)->msg_name, rz_min(offered, (message)->msg_namelen)), \
   STORES_BYTES((message)->msg_control, (message)->msg_controllen))

#define SCATTERED(parts, count) rz_libc_vector(via, parts, count, result, true)
#define RECEIVED_MESSAGES(messages, flags) \
  if (result > 0) \
  WRITES(messages, result * sizeof *(messages)), \
      rz_libc_messages(via, messages, IS_KEPT(flags) ? result : 0, true)

// Output is checked afterwards, over the bytes that went. But their receiver may then be reusing
// them, so where that is no bad access but a race, it is checked before.
#define GATHERS(parts, count) \
  if (!RZ_FINDS_BAD_ACCESSES && (size_t)(count) <= IOV_MAX && CAN_READ_ARRAY(parts, count)) \
  rz_libc_vector(via, parts, count, SSIZE_MAX, false)
#define GATHERED(parts, count) \
  rz_libc_vector(via, parts, count, RZ_FINDS_BAD_ACCESSES ? result : 0, false)

#define SENDS_MESSAGE(message) \
  if (CAN_READ(message)) { \
    PEEKS(message, sizeof *(message)); \
    LOADS_BYTES((message)->msg_name, rz_min((message)->msg_namelen, LONGEST_ADDRESS)); \
    LOADS_BYTES((message)->msg_control, (message)->msg_controllen); \
    GATHERS((message)->msg_iov, (message)->msg_iovlen); \
  }
#define SENDS_MESSAGES(messages, count) \
  for (size_t i = 0; (messages) && i < rz_min(count, IOV_MAX); i++) { \
    LOADS(&(messages)[i]); \
    SENDS_MESSAGE(&(messages)[i].msg_hdr); \
  }
#define SENT_MESSAGES(messages) \
  rz_libc_messages(via, messages, RZ_FINDS_BAD_ACCESSES ? result : 0, false)

static inline void rz_libc_vector(const char *via, const struct iovec *parts, size_t count,
                                  ssize_t total, bool is_write) {
  for (size_t i = 0; i < count && total > 0; i++) {
    READS(&parts[i], sizeof parts[i]);
    size_t size = rz_min(parts[i].iov_len, total);
    is_write ? WRITES(parts[i].iov_base, size) : READS(parts[i].iov_base, size);
    total -= (ssize_t)size;
  }
}

// The same for each message, over the length that the kernel has put beside it.
static inline void rz_libc_messages(const char *via, const struct mmsghdr *messages, int count,
                                    bool is_write) {
  for (int i = 0; i < count; i++)
    rz_libc_vector(via, messages[i].msg_hdr.msg_iov, messages[i].msg_hdr.msg_iovlen,
                   messages[i].msg_len, is_write);
}
