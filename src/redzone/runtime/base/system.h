// The kernel's services, usable from any thread, from signal handlers and before start-up.
#pragma once

#include "base/arch.h"
#include "base/faults.h"

#include <sys/syscall.h>
#include <sys/types.h>

#define RZ_SYSCALL(name, ...) \
  RZ_SYSCALL_PADDED(SYS_##name, __VA_ARGS__ __VA_OPT__(, ) 0, 0, 0, 0, 0, 0)
#define RZ_SYSCALL_PADDED(number, a, b, c, d, e, f, ...) \
  rz_syscall6(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

void rz_write_all(int fd, const char *bytes, size_t size);

// Print "redzone: " and the given strings as one line on stderr. The build defines RZ_EXIT_FAILURE.
#define RZ_SAY(...) rz_say((const char *const[]){__VA_ARGS__, NULL})
#define RZ_FAIL(...) (RZ_SAY(__VA_ARGS__), rz_exit(RZ_EXIT_FAILURE))
void rz_say(const char *const parts[]);
_Noreturn void rz_exit(int status);

// Claim a fixed range of address space, or fail with the remedy. Pages cost nothing until touched.
void rz_reserve(struct rz_range range, int protection);

// The ranges that have been claimed, in address order.
extern struct rz_range rz_reserved[];
extern size_t rz_reserved_count;

// Until this is called, each piece of private memory is a mapping of its own.
void rz_private_space_reserve(void);

// Zeroed, page-aligned memory for the runtime's own tables. It is never freed, and never scanned
// for pointers.
void *rz_private_memory(size_t size);

// Reserved ranges are left out of core files, but for what this puts back.
void rz_keep_in_core(uintptr_t begin, size_t size);

// Give whole pages back to the kernel, after which they read as zero. False if it refuses.
bool rz_release_pages(struct rz_range pages);

// Zero a range, without touching the pages in the middle of a long one.
void rz_zero(uintptr_t begin, size_t size);

// Zero-initialised means unlocked. Not recursive.
struct rz_lock {
  atomic_int state;
};

bool rz_lock_try(struct rz_lock *lock);
void rz_lock(struct rz_lock *lock);
bool rz_lock_within(struct rz_lock *lock, time_t seconds);
void rz_unlock(struct rz_lock *lock);

// Sleep while `*word == value`. May return early.
void rz_wait(atomic_int *word, int value);
void rz_wake(atomic_int *word, int waiters);

// A signal does not cut it short.
void rz_sleep_ms(unsigned milliseconds);

// Between tries at what another thread is about to allow. Later waits are longer.
void rz_back_off(unsigned tries);

bool rz_has_prefix(const char *text, const char *prefix);

// Read the number at `*cursor`, in base 10 or 16, and move the cursor past it.
uint64_t rz_parse_number(const char **cursor, unsigned base);

// The number's digits, which lie at the end of `buffer`.
enum { RZ_DIGITS_SIZE = 24 };
static inline char *rz_digits_of(uint64_t number, unsigned base, char buffer[RZ_DIGITS_SIZE]) {
  char *first = buffer + RZ_DIGITS_SIZE - 1;
  *first = 0;
  do
    *--first = "0123456789abcdef"[number % base];
  while (number /= base);
  return first;
}

// Like at_quick_exit, but glibc gives such a handler the status.
int __cxa_at_quick_exit(void (*handler)(void *unused, int status), void *module);
