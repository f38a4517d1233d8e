// Follows the mappings that a program changes through `syscall`.
//
// Allocators and language runtimes go round libc's wrappers, and a sweep must know of that too.
#include "base/real.h"
#include "base/system.h"
#include "process/mappings.h"
#include "process/start.h"

#if RZ_HEAP_QUARANTINE
RZ_INTERCEPT(long, syscall, long number, long a, long b, long c, long d, long e, long f) {
  rz_ensure_ready();
  if (number == SYS_mmap || number == SYS_munmap)
    return rz_mapping_syscall(number, (const long[]){a, b, c, d, e, f});
  if (number == SYS_userfaultfd) // a sweep must not touch pages that the program fills on demand
    rz_mappings_give_up();
  __attribute__((musttail)) return RZ_REAL(syscall)(number, a, b, c, d, e, f);
}
#endif
