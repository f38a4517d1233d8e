// Makes the uses of a descriptor race with its opening and its closing. A word of ours stands in
// for each: a use reads that, and the other two write it.
#include "checkers/descriptors/channels.h"
#include "findings/record.h"

static struct followed_descriptor {
  uint64_t stand_in;
  rz_trace_id opened;
} *followed_descriptors;

static atomic_uint highest_descriptor;
static long pid_of_descriptors;

void descriptors_on_prepare(void) {
  followed_descriptors = rz_private_memory(RZ_DESCRIPTOR_LIMIT * sizeof *followed_descriptors);
  highest_descriptor = 2;
  pid_of_descriptors = RZ_SYSCALL(getpid);
  rz_channels_init();
}

void descriptors_on_fork_child(void) { pid_of_descriptors = RZ_SYSCALL(getpid); }

// The child of vfork has our memory, but descriptors of its own.
static bool has_our_descriptors(void) { return pid_of_descriptors == RZ_SYSCALL(getpid); }

static struct rz_range stand_in_for(unsigned fd) {
  uintptr_t begin = (uintptr_t)&followed_descriptors[fd].stand_in;
  return (struct rz_range){begin, begin + sizeof followed_descriptors->stand_in};
}

static void note_descriptor(unsigned fd) {
  for (unsigned highest = highest_descriptor;
       fd > highest && !atomic_compare_exchange_weak(&highest_descriptor, &highest, fd);) {
  }
}

static void access_descriptor(const char *via, unsigned fd, bool is_write) {
  note_descriptor(fd);
  rz_on_access(via, stand_in_for(fd).begin, sizeof followed_descriptors->stand_in, is_write);
}

// With fcntl a program also asks which numbers are open, whoever they belong to.
void descriptors_on_descriptor_used(const char *via, int fd) {
  if (fd < RZ_DESCRIPTOR_LIMIT && !rz_has_prefix(via, "fcntl"))
    access_descriptor(via, fd, false);
}

RZ_ALWAYS_INLINE void descriptors_on_descriptor_opened(const char *via, int fd) {
  if (fd >= RZ_DESCRIPTOR_LIMIT || !has_our_descriptors())
    return;
  followed_descriptors[fd].opened =
      rz_self ? rz_thread_trace(rz_self, __builtin_frame_address(0)) : 0;
  rz_channel_opened(via, fd);
  rz_on_memory_reset(stand_in_for(fd));
  access_descriptor(via, fd, true);
}

void descriptors_on_descriptor_replaced(const char *via, int fd) {
  if ((unsigned)fd >= RZ_DESCRIPTOR_LIMIT || !has_our_descriptors())
    return;
  note_descriptor(fd);
  rz_channel_opened(via, fd);
}

// The close is forgotten at once, since the number may next be opened in a way that we do not see.
void descriptors_on_descriptors_closing(const char *via, unsigned first, unsigned last) {
  if (!has_our_descriptors())
    return;
  for (unsigned fd = first; fd <= rz_min(last, highest_descriptor); fd++) {
    access_descriptor(via, fd, true);
    rz_on_memory_reset(stand_in_for(fd));
    rz_channel_closing(fd);
    followed_descriptors[fd].opened = 0;
  }
}

bool descriptors_answer_describes(uintptr_t address) {
  size_t fd = (address - (uintptr_t)followed_descriptors) / sizeof *followed_descriptors;
  if (fd >= RZ_DESCRIPTOR_LIMIT)
    return false;
  rz_record_number("descriptor", fd);
  if (followed_descriptors[fd].opened) {
    rz_record_open("related", '[');
    rz_record_open(NULL, '{');
    rz_record_text("title", "the descriptor was opened");
    rz_record_trace("stack", rz_trace_get(followed_descriptors[fd].opened));
    rz_record_close('}');
    rz_record_close(']');
  }
  return true;
}
