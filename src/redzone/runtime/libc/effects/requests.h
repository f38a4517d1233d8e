// The effects of functions whose argument means what a request's number says.
#pragma once

#include "libc/effects/objects.h"

enum rz_request_family {
  RZ_IOCTL,
  RZ_FCNTL,
  RZ_PRCTL,
  RZ_PTRACE,
  RZ_MSGCTL,
  RZ_SHMCTL,
  RZ_SEMCTL,
};

// What goes in is checked before the call, and what came out after it.
#define REQUESTS(family, number, argument) rz_libc_request(via, family, number, argument, false)
#define REQUESTED(family, number, argument) rz_libc_request(via, family, number, argument, true)

// capget and capset have one record of three words in their first version, and two since.
#define CAPABILITIES_SIZE(header) ((size_t)(*(header) == 0x19980330 ? 12 : 24))

void rz_libc_request(const char *via, enum rz_request_family family, unsigned number,
                     void *argument, bool is_done);
