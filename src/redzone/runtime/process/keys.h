// The keys by which events name synchronisation objects.
//
// A key names something through which threads synchronise. It has an address, and is forgotten when
// the memory there is reused.
#pragma once

#include "base/base.h"

typedef uint64_t rz_key;

// One address may have a key for each role.
enum rz_role {
  RZ_ITSELF,
  RZ_READERS, // of a lock, or of an OpenMP task's dependence
  RZ_WRITERS,
  RZ_EVEN_ROUND, // of a barrier
  RZ_ODD_ROUND,
  RZ_ENDING, // of a thread, or of a task's children
};
#define RZ_KEY(role, address) ((rz_key)(role) << 56 | (uintptr_t)(address))

// What has no address takes one from a range that a listener must keep the program out of.
#define RZ_NAMED_KEYS_BASE ((uintptr_t)0x3c0000000000)
#define RZ_NAMED_KEY(number) (RZ_NAMED_KEYS_BASE + (rz_key)(number) * 64)
#define RZ_KEY_EXIT RZ_NAMED_KEY(0)
#define RZ_KEY_ANY_DESCRIPTOR RZ_NAMED_KEY(2)
#define RZ_KEY_FAMILY(number) RZ_NAMED_KEY(8 + (number)) // of descriptors
#define RZ_KEY_QUEUE(id) RZ_NAMED_KEY(40960 + (unsigned)(id) % 4096)
#define RZ_KEY_SEMAPHORES(id) RZ_NAMED_KEY(45056 + (unsigned)(id) % 4096)
#define RZ_KEY_SIGNAL(number) RZ_NAMED_KEY(128 + (unsigned)(number) % 128)
#define RZ_KEY_INODE(number) RZ_NAMED_KEY(256 + (number) % 32768)
