#include "checkers/descriptors/channels.h"

#include "base/index.h"
#include "base/options.h"
#include "events.h"
#include "findings/text.h"
#include "process/keys.h"

#include <netinet/in.h>
#include <sys/stat.h>

enum family : uint8_t { NO_FAMILY, SOCKETS, COUNTERS };

// One word, so that what a thread has looked up is stored only if nothing has changed meanwhile.
struct channel {
  _Alignas(8) uint32_t changes;
  uint16_t inode; // its low bits
  enum family family;
  enum : uint8_t {
    CHANNEL_UNSEEN, // it may also be closed unseen, so nothing is remembered of it
    CHANNEL_SEEN,
    CHANNEL_KNOWN,
  } state;
};

static struct descriptor_channel {
  _Atomic struct channel channel;
  _Atomic uint64_t own_end, other_end; // hashes, or 0
} *descriptor_channels;

// The ends that are open in this process. A later one may take an entry.
enum { OPEN_ENDS = 1 << 16 };
static _Atomic uint64_t *open_ends;

static _Atomic uint64_t inode_of_counters;

static _Atomic uint64_t *entry_of_end(uint64_t end) { return &open_ends[(end >> 32) % OPEN_ENDS]; }

static void change_channel(unsigned fd, int state) {
  struct descriptor_channel *entry = &descriptor_channels[fd];
  uint64_t end = atomic_exchange(&entry->own_end, 0);
  if (end)
    atomic_compare_exchange_strong(entry_of_end(end), &end, 0);
  entry->other_end = 0;
  struct channel old = entry->channel;
  entry->channel = (struct channel){.changes = old.changes + 1, .state = state};
}

void rz_channels_init(void) {
  descriptor_channels = rz_private_memory(RZ_DESCRIPTOR_LIMIT * sizeof *descriptor_channels);
  open_ends = rz_private_memory(OPEN_ENDS * sizeof *open_ends);
  for (unsigned standard = 0; standard <= 2; standard++)
    change_channel(standard, CHANNEL_SEEN);
}

void rz_channel_closing(unsigned fd) { change_channel(fd, CHANNEL_UNSEEN); }

static void set_ends(unsigned fd, uint64_t own, uint64_t other) {
  descriptor_channels[fd].other_end = other;
  *entry_of_end(own) = descriptor_channels[fd].own_end = own;
}

static uint64_t new_end(void) {
  static _Atomic uint64_t count;
  return rz_hash(0, ++count);
}

// Of an Internet socket's own address or its peer's. 0 if it has none.
static uint64_t hash_of_address(long system_call, unsigned fd) {
  union {
    struct sockaddr_in6 address;
    uint32_t words[sizeof(struct sockaddr_in6) / 4];
  } name = {0};
  socklen_t size = sizeof name;
  if (RZ_SYSCALL_PADDED(system_call, fd, &name, &size, 0, 0, 0) ||
      (name.address.sin6_family != AF_INET && name.address.sin6_family != AF_INET6))
    return 0;
  uint64_t hash = 0;
  for (size_t i = 0; i < RZ_COUNT(name.words); i++)
    hash = rz_hash_finish(rz_hash(hash, name.words[i]));
  return hash;
}

static void set_ends_of_connection(unsigned fd) {
  uint64_t peer = hash_of_address(SYS_getpeername, fd);
  uint64_t own = peer ? hash_of_address(SYS_getsockname, fd) : 0;
  if (own)
    set_ends(fd, rz_hash(rz_hash(0, own), peer), rz_hash(rz_hash(0, peer), own));
}

// Its two ends are announced one after the other.
static void set_ends_of_pair(unsigned fd) {
  static RZ_THREAD_LOCAL unsigned first_plus_one;
  if (!first_plus_one) {
    first_plus_one = fd + 1;
    return;
  }
  uint64_t ends[] = {new_end(), new_end()};
  set_ends(first_plus_one - 1, ends[0], ends[1]);
  set_ends(fd, ends[1], ends[0]);
  first_plus_one = 0;
}

static void set_ends_of_counter(unsigned fd) {
  struct stat file = {0};
  if (!inode_of_counters && !RZ_SYSCALL(fstat, fd, &file))
    inode_of_counters = rz_hash(file.st_dev, file.st_ino);
  uint64_t end = new_end();
  set_ends(fd, end, end);
}

void rz_channel_opened(const char *via, unsigned fd) {
  change_channel(fd, CHANNEL_SEEN);
  if (rz_text_equals(via, "socketpair"))
    set_ends_of_pair(fd);
  else if (rz_text_equals(via, "connect") || rz_has_prefix(via, "accept"))
    set_ends_of_connection(fd);
  else if (rz_text_equals(via, "eventfd") || rz_text_equals(via, "timerfd_create"))
    set_ends_of_counter(fd);
}

static struct channel channel_of(unsigned fd) {
  struct channel old =
      fd < RZ_DESCRIPTOR_LIMIT ? descriptor_channels[fd].channel : (struct channel){0};
  if (old.state == CHANNEL_KNOWN)
    return old;
  struct stat file = {0};
  bool is_open = !RZ_SYSCALL(fstat, fd, &file);
  struct channel channel = {old.changes, file.st_ino, NO_FAMILY, CHANNEL_KNOWN};
  if (S_ISSOCK(file.st_mode))
    channel.family = SOCKETS;
  else if (is_open && rz_hash(file.st_dev, file.st_ino) == inode_of_counters)
    channel.family = COUNTERS;
  if (is_open && old.state == CHANNEL_SEEN)
    atomic_compare_exchange_strong(&descriptor_channels[fd].channel, &old, channel);
  return channel;
}

// What any member has written, and what those without a channel of their own have.
static rz_key key_of_family(enum family family) { return RZ_KEY_FAMILY(2 * family); }
static rz_key key_of_strangers(enum family family) { return RZ_KEY_FAMILY(2 * family + 1); }

// 0 if it has none.
static rz_key key_of_ends(unsigned fd) {
  uint64_t own = fd < RZ_DESCRIPTOR_LIMIT ? descriptor_channels[fd].own_end : 0;
  return own ? RZ_KEY_INODE((own + descriptor_channels[fd].other_end) >> 32) : 0;
}

static bool has_other_end_here(unsigned fd) {
  uint64_t other = descriptor_channels[fd].other_end;
  return other && *entry_of_end(other) == other;
}

void descriptors_on_descriptor_release(int fd) {
  if (!rz_options.io_sync || !rz_ask_needs_order())
    return;
  struct channel channel = channel_of(fd);
  if (channel.family) {
    rz_on_release(key_of_ends(fd) ?: key_of_strangers(channel.family));
    rz_on_release(key_of_family(channel.family));
  } else {
    rz_on_release(RZ_KEY_INODE(channel.inode));
  }
  rz_on_release(RZ_KEY_ANY_DESCRIPTOR);
}

void descriptors_on_descriptor_acquire(int fd) {
  if (!rz_options.io_sync || !rz_ask_needs_order())
    return;
  struct channel channel = channel_of(fd);
  rz_key own = channel.family ? key_of_ends(fd) : 0;
  if (rz_options.io_sync == 2) {
    rz_on_acquire(RZ_KEY_ANY_DESCRIPTOR);
  } else if (own && has_other_end_here(fd)) {
    rz_on_acquire(own);
    rz_on_acquire(key_of_strangers(channel.family));
  } else {
    rz_on_acquire(channel.family ? key_of_family(channel.family) : RZ_KEY_INODE(channel.inode));
  }
}
