#include "base/faults.h"

#include "base/system.h"

#include <errno.h>
#include <linux/futex.h>
#include <setjmp.h>
#include <sys/uio.h>
#include <time.h>

// A wait that may take no time makes the kernel compare the word, and nothing more.
static long compare_word(uintptr_t address, uint32_t value) {
  static const struct timespec no_time;
  return RZ_SYSCALL(futex, rz_align_down(address, sizeof value), FUTEX_WAIT_PRIVATE, value,
                    &no_time);
}

bool rz_is_readable(uintptr_t address) {
  enum { UNLIKELY_VALUE = 0x5a17c3e9 };
  return compare_word(address, UNLIKELY_VALUE) != -EFAULT;
}

bool rz_word_equals(uintptr_t address, uint32_t value) {
  long result = compare_word(address, value);
  return result != -EFAULT && result != -EAGAIN;
}

size_t rz_read_memory(void *to, uintptr_t from, size_t size) {
  struct iovec local = {to, size};
  struct iovec remote = {(void *)from, size};
  long copied = RZ_SYSCALL(process_vm_readv, RZ_SYSCALL(gettid), &local, 1, &remote, 1, 0);
  if (copied >= 0 || copied == -EFAULT)
    return copied < 0 ? 0 : copied;
  // Sandboxes and emulators refuse that call.
  size_t done = 0;
  for (; done < size; done++) {
    if ((!done || (from + done) % RZ_PAGE == 0) && !rz_is_readable(from + done))
      break;
    ((char *)to)[done] = ((const volatile char *)from)[done];
  }
  return done;
}

static RZ_THREAD_LOCAL jmp_buf *innermost_escape;

bool rz_survive_faults(void (*work)(void *), void *argument) {
  jmp_buf escape;
  jmp_buf *outer = innermost_escape;
  if (_setjmp(escape)) {
    innermost_escape = outer;
    return false;
  }
  innermost_escape = &escape;
  work(argument);
  innermost_escape = outer;
  return true;
}

void rz_fault_escape(void) {
  if (innermost_escape)
    _longjmp(*innermost_escape, 1);
}
