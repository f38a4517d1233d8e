// What the interceptors that are made from the table are written in. See table/README.md.
#pragma once

#include "libc/callees.h"
#include "libc/effects/blocking.h"
#include "libc/effects/control.h"
#include "libc/effects/descriptors.h"
#include "libc/effects/dispositions.h"
#include "libc/effects/formats.h"
#include "libc/effects/handlers.h"
#include "libc/effects/holding.h"
#include "libc/effects/joins.h"
#include "libc/effects/locks.h"
#include "libc/effects/names.h"
#include "libc/effects/objects.h"
#include "libc/effects/order.h"
#include "libc/effects/records.h"
#include "libc/effects/requests.h"
#include "libc/effects/signals.h"
#include "libc/effects/sleeping.h"
#include "libc/effects/statics.h"
#include "libc/effects/vectors.h"
#include "process/start.h"
#include "process/trace.h"
#ifdef __x86_64__
#include "libc/forward_x86_64.h"
#endif

// The types of the rows.
#include <aio.h>
#include <aliases.h>
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <fenv.h>
#include <getopt.h>
#include <glob.h>
#include <grp.h>
#include <gshadow.h>
#include <locale.h>
#include <mntent.h>
#include <mqueue.h>
#include <net/ethernet.h>
#include <net/if.h>
#include <netdb.h>
#include <obstack.h>
#include <poll.h>
#include <pwd.h>
#include <regex.h>
#include <sched.h>
#include <search.h>
#include <semaphore.h>
#include <shadow.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/timeb.h>
#include <sys/times.h>
#include <sys/timex.h>
#include <sys/utsname.h>
#include <termios.h>
#include <time.h>
#include <uchar.h>
#include <unistd.h>
#include <utime.h>
#include <utmp.h>
#include <wordexp.h>

#define RZ_LIBC_ENTER(name) \
  __attribute__((unused)) const char *via = #name; \
  rz_ensure_ready()

// For the checks of an AT_CALLER row.
#define RZ_LEAVE_OWN_FUNCTION(callee) \
  static struct rz_callees known_callees; \
  if (!rz_libc_is_systems(callee, &known_callees)) \
  return

// The runtime calls a few of these functions itself, at times when no checker may hear of it.
#define RZ_IS_OWN_CALL rz_is_runtime_code((uintptr_t)__builtin_return_address(0))

// For ON_SUCCESS: a pointer that is not null, or a number that is not negative.
#define RZ_HAS_SUCCEEDED(result) \
  (__builtin_classify_type(result) == __builtin_classify_type((void *)0) ? (result) != 0 \
                                                                         : (long)(result) >= 0)

// The call uses up its `list`, and effects after it still need that.
#define RZ_WITH_COPY_OF_LIST(call) \
  ({ \
    va_list copy; \
    va_copy(copy, list); \
    int returned = (call); \
    va_end(copy); \
    returned; \
  })
