"""mlockall locks the program's memory and none of the runtime's reservations, or says why not."""

import pytest
from support import assert_clean, build

LOCKING = """
    #include <errno.h>
    #include <linux/capability.h>
    #include <sys/mman.h>
    #include <sys/resource.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    enum { PAGE = 4096 };
    static _Alignas(PAGE) char table[2 * PAGE];
    static char *map(void) { return mmap(0, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANON, -1, 0); }
    static int is_locked(char *page) {
      return msync((void *)((long)page & -PAGE), PAGE, MS_INVALIDATE) < 0 && errno == EBUSY;
    }
    int main(void) {
      char *early = map();
      if (mlockall(0) == 0 || errno != EINVAL) return 1;
      if (mlockall(MCL_CURRENT | MCL_FUTURE) == 0) {
        if (!is_locked(table) || !is_locked(early) || !is_locked(map())) return 2;
        if (mlockall(MCL_CURRENT) || !is_locked(early) || is_locked(map())) return 3;
      } else if (errno != ENOMEM) { // this machine's limit is too low
        return 4;
      }
      if (munlockall() || is_locked(early)) return 5;
      struct __user_cap_header_struct self = {_LINUX_CAPABILITY_VERSION_3};
      syscall(SYS_capset, &self, (struct __user_cap_data_struct[2]){0});
      setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){PAGE, PAGE});
      return mlockall(MCL_CURRENT) == 0 || errno != ENOMEM || is_locked(early) ? 6 : 0;
    }
"""


@pytest.mark.parametrize("mode", ["realtime", "address", "race", "tag", "type"])
def test_mlockall(mode):
    assert_clean(build(LOCKING, f"--mode={mode}"))
