// What the interceptors that are made from the table are written in. See table/README.md.
#pragma once

#include "libc/effects/blocking.h"
#include "libc/effects/control.h"
#include "libc/effects/formats.h"
#include "libc/effects/holding.h"
#include "libc/effects/joins.h"
#include "libc/effects/locks.h"
#include "libc/effects/order.h"
#include "libc/effects/sleeping.h"
#include "libc/effects/vectors.h"
#include "process/start.h"
#ifdef __x86_64__
#include "libc/forward_x86_64.h"
#endif

// The types of the rows.
#include <poll.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

#define RZ_LIBC_ENTER(name) \
  __attribute__((unused)) const char *via = #name; \
  rz_ensure_ready()

// The call uses up its `list`, and effects after it still need that.
#define RZ_WITH_COPY_OF_LIST(call) \
  ({ \
    va_list copy; \
    va_copy(copy, list); \
    int returned = (call); \
    va_end(copy); \
    returned; \
  })
