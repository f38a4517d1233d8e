#include "base/system.h"

#include "base/real.h"
#include "config.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

void rz_write_all(int fd, const char *bytes, size_t size) {
  while (size) {
    long written = RZ_SYSCALL(write, fd, bytes, size);
    if (written == -EINTR)
      continue;
    if (written <= 0)
      return;
    bytes += written;
    size -= written;
  }
}

void rz_say(const char *const parts[]) {
  char line[1024];
  size_t length = 0;
  for (const char *part = "redzone: "; part; part = *parts++)
    for (; *part && length < sizeof line - 1; part++)
      line[length++] = (char)((unsigned char)*part < ' ' ? '?' : *part);
  line[length++] = '\n';
  rz_write_all(STDERR_FILENO, line, length);
}

void rz_exit(int status) {
  for (;;)
    RZ_SYSCALL(exit_group, status);
}

bool rz_release_pages(struct rz_range pages) {
  bool is_shared = RZ_HEAP_ALIASES > 1 && pages.begin - RZ_HEAP_BASE < RZ_HEAP_SPACE;
  return RZ_SYSCALL(madvise, pages.begin, pages.end - pages.begin,
                    is_shared ? MADV_REMOVE : MADV_DONTNEED) == 0;
}

void rz_zero(uintptr_t begin, size_t size) {
  uintptr_t end = begin + size;
  struct rz_range pages = {rz_align_up(begin, RZ_PAGE), rz_align_down(end, RZ_PAGE)};
  if (size < 128 * RZ_KIB || !rz_release_pages(pages)) {
    rz_memset((void *)begin, 0, size);
    return;
  }
  rz_memset((void *)begin, 0, pages.begin - begin);
  rz_memset((void *)pages.end, 0, end - pages.end);
}

enum { UNLOCKED, LOCKED, CONTENDED };

bool rz_lock_try(struct rz_lock *lock) {
  int expected = UNLOCKED;
  return atomic_compare_exchange_strong(&lock->state, &expected, LOCKED);
}

void rz_lock(struct rz_lock *lock) {
  if (rz_lock_try(lock))
    return;
  while (atomic_exchange(&lock->state, CONTENDED) != UNLOCKED)
    rz_wait(&lock->state, CONTENDED);
}

bool rz_lock_within(struct rz_lock *lock, time_t seconds) {
  if (rz_lock_try(lock))
    return true;
  while (atomic_exchange(&lock->state, CONTENDED) != UNLOCKED)
    if (RZ_SYSCALL(futex, &lock->state, FUTEX_WAIT_PRIVATE, CONTENDED,
                   &(struct timespec){.tv_sec = seconds}) == -ETIMEDOUT)
      return false;
  return true;
}

void rz_unlock(struct rz_lock *lock) {
  if (atomic_exchange(&lock->state, UNLOCKED) == CONTENDED)
    rz_wake(&lock->state, 1);
}

void rz_wait(atomic_int *word, int value) { RZ_SYSCALL(futex, word, FUTEX_WAIT_PRIVATE, value); }
void rz_wake(atomic_int *word, int waiters) {
  RZ_SYSCALL(futex, word, FUTEX_WAKE_PRIVATE, waiters);
}

void rz_sleep_ms(unsigned milliseconds) {
  struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
  while (RZ_SYSCALL(nanosleep, &left, &left) == -EINTR) {
  }
}

void rz_back_off(unsigned tries) {
  enum { SPINS = 100, YIELDS = 20 };
  if (tries < SPINS)
    rz_pause();
  else if (tries < SPINS + YIELDS)
    RZ_SYSCALL(sched_yield);
  else // the other may have a lower priority
    RZ_SYSCALL(nanosleep, &(struct timespec){.tv_nsec = 1000}, NULL);
}

bool rz_has_prefix(const char *text, const char *prefix) {
  while (*prefix && *text == *prefix)
    text++, prefix++;
  return !*prefix;
}

uint64_t rz_parse_number(const char **cursor, unsigned base) {
  for (uint64_t value = 0;; ++*cursor) {
    char c = **cursor;
    unsigned digit = base;
    if (c >= '0' && c <= '9')
      digit = c - '0';
    else if (c >= 'a' && c <= 'f')
      digit = c - 'a' + 10;
    if (digit >= base)
      return value;
    value = value * base + digit;
  }
}
