// Streams, descriptors and paths. Input is checked over the bytes that arrived, since a generous
// size is harmless until they do.
#include "libc/libc.h"

#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <wchar.h>

static void check_vector(const char *via, const struct iovec *parts, size_t count, ssize_t total,
                         bool is_write) {
  for (size_t i = 0; i < count && total > 0; i++) {
    READS(&parts[i], sizeof parts[i]);
    size_t size = rz_min(parts[i].iov_len, total);
    rz_libc_access(via, parts[i].iov_base, size, is_write);
    total -= (ssize_t)size;
  }
}

// The same for each of `count` messages, over the length that the kernel has put beside it.
static void check_messages(const char *via, const struct mmsghdr *messages, int count,
                           bool is_write) {
  for (const struct mmsghdr *m = messages; m < messages + count; m++)
    check_vector(via, m->msg_hdr.msg_iov, m->msg_hdr.msg_iovlen, m->msg_len, is_write);
}

// The kernel answers a wild pointer with EFAULT, so this check must not fault on one.
#define SENDS(from, n) rz_mode_check(via, (uintptr_t)(from), n, false)
#define RECEIVED(to, n) WRITES(to, result > 0 ? rz_min(result, n) : 0)
#define SCATTERED(parts, count) check_vector(via, parts, count, result, true)
// MSG_TRUNC makes a TCP socket count bytes that it discards.
#define UNLESS_DISCARDED(flags, effect) \
  if (!((flags) & MSG_TRUNC)) \
  effect
// Once the bytes are out, their receiver may reuse them, so a race must be looked for before.
#define GATHERS(parts, count) \
  RZ_ORDERING(if ((parts) && (size_t)(count) <= IOV_MAX) \
                  check_vector(via, parts, count, SSIZE_MAX, false))
#define GATHERED(parts, count) \
  check_vector(via, parts, count, RZ_MODE_FINDS_RACES ? 0 : result, false)
#define FILLED(to) WRITES(to, result ? (LENGTH(to) + 1) * sizeof *(to) : 0)
#define LENGTH(text) \
  (sizeof *(text) == 1 ? rz_strlen((const char *)(text)) : rz_wide_length(text, SIZE_MAX))

// What a thread did before it wrote to a descriptor happens before the reading of that.
#define SIGNALS(fd) RZ_ORDERING(rz_order_sending(fd))
#define HEARD(fd) RZ_ORDERING(if (result >= 0) rz_order_received(fd))
#define HEARD_ANY \
  if (result > 0) \
  ACQUIRES(RZ_KEY_ANY_DESCRIPTOR)

// glibc ends the program when told of more room than there is. We explain why first.
#define CLAIMS(to, size, room) WRITES(to, (size) > (room) ? (size) : 0)

// clang-format off
#define STREAM_FUNCTIONS(suffix) \
  RZ_LIBC(size_t, fread##suffix, (void *to, size_t size, size_t n, FILE *f), (to, size, n, f), \
          BEFORE(), AFTER(WRITES(to, result * size))) \
  RZ_LIBC(size_t, __fread##suffix##_chk, (void *to, size_t room, size_t size, size_t n, FILE *f), \
          (to, room, size, n, f), \
          BEFORE(CLAIMS(to, rz_times(n, size), room)), AFTER(WRITES(to, result * size))) \
  RZ_LIBC(size_t, fwrite##suffix, (const void *from, size_t size, size_t n, FILE *f), \
          (from, size, n, f), BEFORE(READS(from, rz_times(n, size))), AFTER()) \
  RZ_LIBC(char *, fgets##suffix, (char *to, int n, FILE *f), (to, n, f), \
          BEFORE(), AFTER(FILLED(to))) \
  RZ_LIBC(char *, __fgets##suffix##_chk, (char *to, size_t room, int n, FILE *f), \
          (to, room, n, f), BEFORE(CLAIMS(to, n > 0 ? (size_t)n : 0, room)), AFTER(FILLED(to))) \
  RZ_LIBC(wchar_t *, fgetws##suffix, (wchar_t *to, int n, FILE *f), (to, n, f), \
          BEFORE(), AFTER(FILLED(to))) \
  RZ_LIBC(int, fputs##suffix, (const char *s, FILE *f), (s, f), BEFORE(READS_STRING(s)), AFTER()) \
  RZ_LIBC(int, fputws##suffix, (const wchar_t *s, FILE *f), (s, f), \
          BEFORE(READS_STRING(s)), AFTER())

STREAM_FUNCTIONS()
STREAM_FUNCTIONS(_unlocked)

RZ_LIBC(int, puts, (const char *s), (s), BEFORE(READS_STRING(s)), AFTER())
RZ_LIBC_VOID(perror, (const char *s), (s), READS_PATH(s))

#define GETS_LINE(name, ...) \
  RZ_LIBC_ALLOCATING(ssize_t, name, \
                     (char **line, size_t *room, __VA_OPT__(int __VA_ARGS__, ) FILE *f), \
                     (line, room, __VA_OPT__(__VA_ARGS__, ) f), \
                     BEFORE(WRITES_RESULT(line), WRITES_RESULT(room)), \
                     AFTER(if (result > 0) WRITES(*line, result + 1)))
GETS_LINE(getline)
GETS_LINE(getdelim, delimiter)
GETS_LINE(__getdelim, delimiter)

// The functions that have a second name for large files.
#define FILE_FUNCTIONS(bits) \
  RZ_LIBC_ALLOCATING(FILE *, fopen##bits, (const char *path, const char *mode), (path, mode), \
                     BEFORE(READS_PATH(path), READS_STRING(mode)), AFTER()) \
  RZ_LIBC(ssize_t, pread##bits, (int fd, void *to, size_t n, off_t at), (fd, to, n, at), \
          BEFORE(), AFTER(HEARD(fd); RECEIVED(to, n))) \
  RZ_LIBC(ssize_t, __pread##bits##_chk, (int fd, void *to, size_t n, off_t at, size_t room), \
          (fd, to, n, at, room), BEFORE(CLAIMS(to, n, room)), AFTER(HEARD(fd); RECEIVED(to, n))) \
  RZ_LIBC(ssize_t, pwrite##bits, (int fd, const void *from, size_t n, off_t at), \
          (fd, from, n, at), BEFORE(SENDS(from, n); SIGNALS(fd)), AFTER()) \
  RZ_LIBC(ssize_t, preadv##bits, (int fd, const struct iovec *v, int n, off_t at), \
          (fd, v, n, at), BEFORE(), AFTER(HEARD(fd); SCATTERED(v, n))) \
  RZ_LIBC(ssize_t, pwritev##bits, (int fd, const struct iovec *v, int n, off_t at), \
          (fd, v, n, at), BEFORE(GATHERS(v, n); SIGNALS(fd)), AFTER(GATHERED(v, n))) \
  RZ_LIBC(ssize_t, sendfile##bits, (int to, int from, off_t *at, size_t n), (to, from, at, n), \
          BEFORE(WRITES_RESULT(at); SIGNALS(to)), AFTER(HEARD(from))) \
  STAT_FUNCTIONS(bits)

// At offset -1 these work on pipes and sockets too.
#define FLAGGED_VECTOR_FUNCTIONS(suffix) \
  RZ_LIBC(ssize_t, preadv##suffix, (int fd, const struct iovec *v, int n, off_t at, int flags), \
          (fd, v, n, at, flags), BEFORE(), AFTER(HEARD(fd); SCATTERED(v, n))) \
  RZ_LIBC(ssize_t, pwritev##suffix, (int fd, const struct iovec *v, int n, off_t at, int flags), \
          (fd, v, n, at, flags), BEFORE(GATHERS(v, n); SIGNALS(fd)), AFTER(GATHERED(v, n)))

#if __GLIBC_PREREQ(2, 33)
#define STAT_FUNCTIONS(bits) \
  RZ_LIBC(int, stat##bits, (const char *path, struct stat *to), (path, to), \
          BEFORE(READS_PATH(path), WRITES_RESULT(to)), AFTER()) \
  RZ_LIBC(int, lstat##bits, (const char *path, struct stat *to), (path, to), \
          BEFORE(READS_PATH(path), WRITES_RESULT(to)), AFTER()) \
  RZ_LIBC(int, fstat##bits, (int fd, struct stat *to), (fd, to), BEFORE(WRITES_RESULT(to)), AFTER())
#else
#define STAT_FUNCTIONS(bits)
#endif

FILE_FUNCTIONS()
FILE_FUNCTIONS(64)
FLAGGED_VECTOR_FUNCTIONS(2)
FLAGGED_VECTOR_FUNCTIONS(64v2)

RZ_LIBC(ssize_t, read, (int fd, void *to, size_t n), (fd, to, n),
        BEFORE(SLEEPS), AFTER(HEARD(fd); RECEIVED(to, n)))
RZ_LIBC(ssize_t, __read_chk, (int fd, void *to, size_t n, size_t room), (fd, to, n, room),
        BEFORE(SLEEPS; CLAIMS(to, n, room)), AFTER(HEARD(fd); RECEIVED(to, n)))
RZ_LIBC(ssize_t, write, (int fd, const void *from, size_t n), (fd, from, n),
        BEFORE(SLEEPS; SENDS(from, n); SIGNALS(fd)), AFTER())
RZ_LIBC(ssize_t, readv, (int fd, const struct iovec *v, int n), (fd, v, n),
        BEFORE(SLEEPS), AFTER(HEARD(fd); SCATTERED(v, n)))
RZ_LIBC(ssize_t, writev, (int fd, const struct iovec *v, int n), (fd, v, n),
        BEFORE(SLEEPS; GATHERS(v, n); SIGNALS(fd)), AFTER(GATHERED(v, n)))
#if RZ_MODE_FINDS_RACES // they only order, and a program's own library may use these names
RZ_LIBC(ssize_t, splice, (int from, off_t *from_at, int to, off_t *to_at, size_t n, unsigned flags),
        (from, from_at, to, to_at, n, flags),
        BEFORE(WRITES_RESULT(from_at); WRITES_RESULT(to_at); SIGNALS(to)), AFTER(HEARD(from)))
RZ_LIBC(ssize_t, tee, (int from, int to, size_t n, unsigned flags), (from, to, n, flags),
        BEFORE(SIGNALS(to)), AFTER(HEARD(from)))
#endif
// It reads or writes the memory, by which end of the pipe it is given.
RZ_LIBC(ssize_t, vmsplice, (int fd, const struct iovec *v, size_t n, unsigned flags),
        (fd, v, n, flags), BEFORE(SIGNALS(fd)), AFTER(HEARD(fd); GATHERED(v, n)))
RZ_LIBC(int, pipe, (int *ends), (ends), BEFORE(WRITES(ends, 2 * sizeof *ends)), AFTER())
RZ_LIBC(int, poll, (struct pollfd *fds, nfds_t n, int timeout), (fds, n, timeout),
        BEFORE(SLEEPS; WRITES(fds, rz_times(n, sizeof *fds))), AFTER(HEARD_ANY))
RZ_LIBC(int, __poll_chk, (struct pollfd *fds, nfds_t n, int timeout, size_t room),
        (fds, n, timeout, room),
        BEFORE(SLEEPS; WRITES(fds, rz_times(n, sizeof *fds))), AFTER(HEARD_ANY))
RZ_LIBC(int, ppoll, (struct pollfd *fds, nfds_t n, const void *timeout, const void *mask),
        (fds, n, timeout, mask),
        BEFORE(SLEEPS; WRITES(fds, rz_times(n, sizeof *fds))), AFTER(HEARD_ANY))
RZ_LIBC(int, __ppoll_chk,
        (struct pollfd *fds, nfds_t n, const void *timeout, const void *mask, size_t room),
        (fds, n, timeout, mask, room),
        BEFORE(SLEEPS; WRITES(fds, rz_times(n, sizeof *fds))), AFTER(HEARD_ANY))
RZ_LIBC(int, select, (int n, void *in, void *out, void *errors, void *timeout),
        (n, in, out, errors, timeout), BEFORE(SLEEPS), AFTER(HEARD_ANY))
RZ_LIBC(int, pselect, (int n, void *in, void *out, void *errors, void *timeout, void *mask),
        (n, in, out, errors, timeout, mask), BEFORE(SLEEPS), AFTER(HEARD_ANY))
RZ_LIBC(int, epoll_ctl, (int set, int change, int fd, void *event), (set, change, fd, event),
        BEFORE(RELEASES(RZ_KEY_ANY_DESCRIPTOR)), AFTER())
RZ_LIBC(int, epoll_wait, (int set, void *events, int n, int timeout), (set, events, n, timeout),
        BEFORE(SLEEPS), AFTER(HEARD_ANY))
RZ_LIBC(int, epoll_pwait, (int set, void *events, int n, int timeout, const void *mask),
        (set, events, n, timeout, mask), BEFORE(SLEEPS), AFTER(HEARD_ANY))
#if __GLIBC_PREREQ(2, 35)
RZ_LIBC(int, epoll_pwait2, (int set, void *events, int n, const void *timeout, const void *mask),
        (set, events, n, timeout, mask), BEFORE(SLEEPS), AFTER(HEARD_ANY))
#endif
RZ_LIBC(int, timerfd_settime, (int fd, int flags, const void *value, struct itimerspec *old),
        (fd, flags, value, old), BEFORE(WRITES_RESULT(old); SIGNALS(fd)), AFTER())
RZ_LIBC(int, eventfd_read, (int fd, uint64_t *to), (fd, to),
        BEFORE(), AFTER(HEARD(fd); if (result == 0) WRITES_RESULT(to)))
RZ_LIBC(int, eventfd_write, (int fd, uint64_t value), (fd, value), BEFORE(SIGNALS(fd)), AFTER())
RZ_LIBC(int, close, (int fd), (fd), BEFORE(SIGNALS(fd)), AFTER())
RZ_LIBC(ssize_t, getrandom, (void *to, size_t n, unsigned flags), (to, n, flags),
        BEFORE(WRITES(to, n)), AFTER())

RZ_LIBC(ssize_t, recv, (int fd, void *to, size_t n, int flags), (fd, to, n, flags),
        BEFORE(SLEEPS), AFTER(HEARD(fd); UNLESS_DISCARDED(flags, RECEIVED(to, n))))
RZ_LIBC(ssize_t, __recv_chk, (int fd, void *to, size_t n, size_t room, int flags),
        (fd, to, n, room, flags), BEFORE(SLEEPS; CLAIMS(to, n, room)),
        AFTER(HEARD(fd); UNLESS_DISCARDED(flags, RECEIVED(to, n))))
RZ_LIBC(ssize_t, recvfrom, (int fd, void *to, size_t n, int flags, void *peer, socklen_t *size),
        (fd, to, n, flags, peer, size), BEFORE(SLEEPS),
        AFTER(HEARD(fd); UNLESS_DISCARDED(flags, RECEIVED(to, n))))
RZ_LIBC(ssize_t, __recvfrom_chk,
        (int fd, void *to, size_t n, size_t room, int flags, void *peer, socklen_t *size),
        (fd, to, n, room, flags, peer, size), BEFORE(SLEEPS; CLAIMS(to, n, room)),
        AFTER(HEARD(fd); UNLESS_DISCARDED(flags, RECEIVED(to, n))))
RZ_LIBC(int, recvmmsg, (int fd, struct mmsghdr *m, unsigned n, int flags, struct timespec *timeout),
        (fd, m, n, flags, timeout), BEFORE(SLEEPS; WRITES_RESULT(timeout)),
        AFTER(HEARD(fd); if (result > 0) {
          WRITES(m, result * sizeof *m);
          UNLESS_DISCARDED(flags, check_messages(via, m, result, true));
        }))
RZ_LIBC(ssize_t, recvmsg, (int fd, struct msghdr *m, int flags), (fd, m, flags),
        BEFORE(SLEEPS; WRITES_RESULT(m)),
        AFTER(HEARD(fd); if (m) UNLESS_DISCARDED(flags, SCATTERED(m->msg_iov, m->msg_iovlen))))
RZ_LIBC(ssize_t, send, (int fd, const void *from, size_t n, int flags), (fd, from, n, flags),
        BEFORE(SLEEPS; SENDS(from, n); SIGNALS(fd)), AFTER())
RZ_LIBC(ssize_t, sendto,
        (int fd, const void *from, size_t n, int flags, const void *peer, socklen_t size),
        (fd, from, n, flags, peer, size), BEFORE(SLEEPS; SENDS(from, n); SIGNALS(fd)), AFTER())
RZ_LIBC(ssize_t, sendmsg, (int fd, const struct msghdr *m, int flags), (fd, m, flags),
        BEFORE(SLEEPS;
               if (m) { READS(m, sizeof *m); GATHERS(m->msg_iov, m->msg_iovlen); } SIGNALS(fd)),
        AFTER(if (m) GATHERED(m->msg_iov, m->msg_iovlen)))
RZ_LIBC(int, sendmmsg, (int fd, struct mmsghdr *m, unsigned n, int flags), (fd, m, n, flags),
        BEFORE(SLEEPS; for (size_t i = 0; m && i < rz_min(n, IOV_MAX); i++) {
          READS(&m[i], sizeof m[i]);
          GATHERS(m[i].msg_hdr.msg_iov, m[i].msg_hdr.msg_iovlen);
        } SIGNALS(fd)),
        AFTER(if (!RZ_MODE_FINDS_RACES && result > 0) check_messages(via, m, result, false)))
RZ_LIBC(int, connect, (int fd, const void *peer, socklen_t size), (fd, peer, size),
        BEFORE(SLEEPS; SENDS(peer, size); SIGNALS(fd)), AFTER())
RZ_LIBC(int, accept, (int fd, void *peer, socklen_t *size), (fd, peer, size),
        BEFORE(SLEEPS), AFTER(HEARD(fd)))
RZ_LIBC(int, accept4, (int fd, void *peer, socklen_t *size, int flags), (fd, peer, size, flags),
        BEFORE(SLEEPS), AFTER(HEARD(fd)))
RZ_LIBC(int, shutdown, (int fd, int how), (fd, how), BEFORE(SIGNALS(fd)), AFTER())

// Message queues. One of POSIX's is a descriptor, and those of System V share a key.
RZ_LIBC(int, mq_send, (int fd, const char *from, size_t n, unsigned rank), (fd, from, n, rank),
        BEFORE(SENDS(from, n); SIGNALS(fd)), AFTER())
RZ_LIBC(int, mq_timedsend, (int fd, const char *from, size_t n, unsigned rank, const void *until),
        (fd, from, n, rank, until), BEFORE(SENDS(from, n); SIGNALS(fd)), AFTER())
RZ_LIBC(ssize_t, mq_receive, (int fd, char *to, size_t n, unsigned *rank), (fd, to, n, rank),
        BEFORE(), AFTER(HEARD(fd); RECEIVED(to, n)))
RZ_LIBC(ssize_t, mq_timedreceive, (int fd, char *to, size_t n, unsigned *rank, const void *until),
        (fd, to, n, rank, until), BEFORE(), AFTER(HEARD(fd); RECEIVED(to, n)))
RZ_LIBC(int, msgsnd, (int queue, const long *from, size_t n, int flags), (queue, from, n, flags),
        BEFORE(SLEEPS; SENDS(from, sizeof *from + n); RELEASES(RZ_KEY_SYSTEM_V)), AFTER())
RZ_LIBC(ssize_t, msgrcv, (int queue, long *to, size_t n, long type, int flags),
        (queue, to, n, type, flags), BEFORE(SLEEPS),
        AFTER(if (result >= 0) { ACQUIRES(RZ_KEY_SYSTEM_V); WRITES(to, sizeof *to + result); }))

RZ_LIBC(ssize_t, readlink, (const char *path, char *to, size_t n), (path, to, n),
        BEFORE(READS_PATH(path)), AFTER(RECEIVED(to, n)))
RZ_LIBC_ALLOCATING(char *, getcwd, (char *to, size_t n), (to, n), BEFORE(), AFTER(FILLED(result)))
RZ_LIBC_ALLOCATING(char *, realpath, (const char *path, char *to), (path, to),
                   BEFORE(READS_PATH(path)), AFTER(FILLED(result)))
RZ_LIBC_ALLOCATING(void *, opendir, (const char *path), (path), BEFORE(READS_PATH(path)), AFTER())
RZ_LIBC(int, unlink, (const char *path), (path), BEFORE(READS_PATH(path)), AFTER())

RZ_LIBC(time_t, time, (time_t *to), (to), BEFORE(WRITES_RESULT(to)), AFTER())
RZ_LIBC(int, clock_gettime, (clockid_t clock, struct timespec *to), (clock, to),
        BEFORE(WRITES_RESULT(to)), AFTER())
RZ_LIBC(struct tm *, localtime_r, (const time_t *t, struct tm *to), (t, to),
        BEFORE(READS(t, sizeof *t), WRITES_RESULT(to)), AFTER())
RZ_LIBC(struct tm *, gmtime_r, (const time_t *t, struct tm *to), (t, to),
        BEFORE(READS(t, sizeof *t), WRITES_RESULT(to)), AFTER())
RZ_LIBC(size_t, strftime, (char *to, size_t n, const char *format, const struct tm *t),
        (to, n, format, t), BEFORE(READS_STRING(format)), AFTER(FILLED(to)))
// clang-format on
