// Turns tagged pointers on, and takes in the accesses whose inline test has failed.
#include "base/entry_aarch64.h"
#include "base/system.h"
#include "checkers/tags/storage.h"
#include "events.h"

#include <sys/prctl.h>

void rz_tags_enable(void) {
  if (RZ_SYSCALL(prctl, PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE) != 0)
    RZ_FAIL("this kernel refuses the tagged-address ABI. It needs Linux 5.4, and the sysctl "
            "abi.tagged_addr_disabled=0.");
}

// `how` is the size, shifted left once, and whether it is a write.
__attribute__((used)) static void check_access(uintptr_t pointer, uint32_t how) {
  rz_on_access(NULL, pointer, how / 2, how % 2);
}

RZ_CHECK_ENTRY(__redzone_tag_access, check_access)
