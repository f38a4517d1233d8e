// The hooks of <sanitizer/linux_syscall_hooks.h>, which a program calls around a raw system call.
//
// What the kernel will read is checked before the call, and what it has written after one that has
// succeeded. calls.def has a row for each call, and names its arguments `a` to `f`.
#include "base/real.h"
#include "events.h"
#include "process/keys.h"

#include <limits.h>
#include <mqueue.h>
#include <poll.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/timex.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <utime.h>

// Null stands for an argument that is left out. Returns whether the bytes may be looked at.
static RZ_NOINLINE bool kernel_uses(const char *via, long begin, long size, bool is_write) {
  if (!begin || size <= 0)
    return false;
  rz_on_access(via, begin, size, is_write);
  if (is_write)
    rz_on_bytes_set(begin, size);
  return true;
}

static RZ_NOINLINE void kernel_reads_string(const char *via, long text) {
  if (text)
    kernel_uses(via, text, (long)rz_strlen((const char *)text) + 1, false);
}

static RZ_NOINLINE void kernel_uses_vector(const char *via, long vector, long count, long total,
                                           bool is_write) {
  const struct iovec *parts = (const struct iovec *)vector;
  if (count > IOV_MAX || !kernel_uses(via, vector, count * (long)sizeof *parts, false))
    return;
  for (long i = 0; i < count && total > 0; i++) {
    long size = (long)rz_min(parts[i].iov_len, total);
    kernel_uses(via, (long)parts[i].iov_base, size, is_write);
    total -= size;
  }
}

static RZ_NOINLINE void kernel_sends(const char *via, long address) {
  const struct msghdr *message = (const struct msghdr *)address;
  if (!kernel_uses(via, address, sizeof *message, false))
    return;
  kernel_uses(via, (long)message->msg_name, message->msg_namelen, false);
  kernel_uses(via, (long)message->msg_control, (long)message->msg_controllen, false);
  kernel_uses_vector(via, (long)message->msg_iov, (long)message->msg_iovlen, LONG_MAX, false);
}

static RZ_NOINLINE void kernel_has_received(const char *via, const struct msghdr *message,
                                            long size, long flags) {
  kernel_uses(via, (long)message->msg_control, (long)message->msg_controllen, true);
  if (!(flags & MSG_TRUNC)) // which counts bytes that were discarded
    kernel_uses_vector(via, (long)message->msg_iov, (long)message->msg_iovlen, size, true);
}

// The kernel's `struct iocb`, whose own header clashes with some of glibc's.
struct aio_request {
  long data, flags;
  enum : short { AIO_READ, AIO_WRITE, AIO_READ_VECTOR = 7, AIO_WRITE_VECTOR } command;
  long buffer, size, rest[3];
};

static RZ_NOINLINE void kernel_submits(const char *via, long address) {
  const struct aio_request *it = (const struct aio_request *)address;
  if (!kernel_uses(via, address, sizeof *it, false))
    return;
  if (it->command == AIO_READ || it->command == AIO_WRITE)
    kernel_uses(via, it->buffer, it->size, it->command == AIO_READ);
  else if (it->command == AIO_READ_VECTOR || it->command == AIO_WRITE_VECTOR)
    kernel_uses_vector(via, it->buffer, it->size, LONG_MAX, it->command == AIO_READ_VECTOR);
}

static RZ_NOINLINE void kernel_traces(const char *via, long request, long data, bool is_over) {
  if (request == (is_over ? PTRACE_GETSIGINFO : PTRACE_SETSIGINFO))
    kernel_uses(via, data, sizeof(siginfo_t), is_over);
  else if (request == (is_over ? PTRACE_GETREGSET : PTRACE_SETREGSET))
    kernel_uses_vector(via, data, 1, LONG_MAX, is_over);
}

#define IN_BYTES(begin, size) kernel_uses(via, begin, size, false);
#define OUT_BYTES(begin, size) kernel_uses(via, begin, size, true);
#define IN_ARRAY(begin, count, type) IN_BYTES(begin, (long)rz_times(count, sizeof(type)))
#define OUT_ARRAY(begin, count, type) OUT_BYTES(begin, (long)rz_times(count, sizeof(type)))
#define IN(begin, type) IN_BYTES(begin, sizeof(type))
#define OUT(begin, type) OUT_BYTES(begin, sizeof(type))
#define IN_STRING(text) kernel_reads_string(via, text);
#define GATHER(vector, count) kernel_uses_vector(via, vector, count, LONG_MAX, false);
#define SCATTER(vector, count) kernel_uses_vector(via, vector, count, result, true);
#define TO(fd) rz_on_descriptor_release((int)(fd));
#define FROM(fd) rz_on_descriptor_acquire((int)(fd));
#define FROM_ANY rz_on_acquire(RZ_KEY_ANY_DESCRIPTOR);
#define BITS(count) (((count) + 7) / 8)
#define ARGUMENTS long a, long b, long c, long d, long e, long f

// A hook is given only as many arguments as its call has, and looks at no others.
#define BOTH(name, before, after) \
  RZ_EXPORT void __sanitizer_syscall_pre_impl_##name(ARGUMENTS) { \
    __attribute__((unused)) const char *via = #name; \
    before \
  } \
  RZ_EXPORT void __sanitizer_syscall_post_impl_##name(long result, ARGUMENTS) { \
    __attribute__((unused)) const char *via = #name; \
    if (result >= 0) { \
      after \
    } \
  }
#define PRE(name, before) BOTH(name, before, )
#define POST(name, after) BOTH(name, , after)
#define PLAIN(name) BOTH(name, , )

#include "checkers/syscalls/calls.def"

#undef IN_BYTES
#undef OUT_BYTES
#undef IN_ARRAY
#undef OUT_ARRAY
#undef IN
#undef OUT
#undef IN_STRING
#undef GATHER
#undef SCATTER
#undef TO
#undef FROM
#undef FROM_ANY
#undef BITS
#undef ARGUMENTS
#undef BOTH
#undef PRE
#undef POST
#undef PLAIN
