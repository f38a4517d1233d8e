// What the shared runtime tells race mode of the order between threads.
//
// A key names something through which threads synchronise. What a thread did before it released a
// key happens before what another does after it has acquired that key. A key has an address, and
// is forgotten when the memory there is reused.
#pragma once

#include "core/trace.h"

#include <pthread.h>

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

// What has no address takes one from the history's own range, which the program never uses.
// It lies above the libraries of an unlimited stack, and of the bottom-up layout.
#define RZ_HISTORY_BASE ((uintptr_t)0x3c0000000000)
#define RZ_HISTORY_SIZE ((size_t)1 << 44)
#define RZ_NAMED_KEY(number) (RZ_HISTORY_BASE + (rz_key)(number) * 64)
#define RZ_KEY_EXIT RZ_NAMED_KEY(0)
#define RZ_KEY_SOCKETS RZ_NAMED_KEY(1)
#define RZ_KEY_ANY_DESCRIPTOR RZ_NAMED_KEY(2)
#define RZ_KEY_SYSTEM_V RZ_NAMED_KEY(3)
#define RZ_KEY_SIGNAL(number) RZ_NAMED_KEY(128 + (unsigned)(number) % 128)
#define RZ_KEY_INODE(number) RZ_NAMED_KEY(256 + (number) % 32768)
#define RZ_KEY_FIBER(number) RZ_NAMED_KEY(65536 + (number) % 65536)

void rz_release(rz_key key);
void rz_acquire(rz_key key);

// `via` locks, signals or waits on the object.
void rz_order_using(const char *via, uintptr_t object);

// The object is made or destroyed, and so has nothing more to pass on.
void rz_order_renewing(uintptr_t object);

void rz_order_freeing(const char *via, struct rz_range block, rz_trace_id trace);

// Around the start of a thread. The second waits for it to begin, unless given its record to say
// that it never will.
struct rz_thread;
void rz_order_creating(struct rz_thread *thread);
void rz_order_created(struct rz_thread *unless_failed);

// Around a join, however that ends.
struct rz_join {
  struct rz_sync *ending;
  bool has_succeeded;
};
struct rz_join rz_order_joining(pthread_t thread);
void rz_order_joined(const struct rz_join *join);

// In the child, once the other threads have been ended.
void rz_order_forked(void);

void rz_order_sending(int fd);
void rz_order_received(int fd);

// A thread's stay in a barrier. Another may destroy that before this one has quite left.
struct rz_visit {
  struct rz_sync *state, *own_round, *other_round;
};
void rz_barrier_init(void *barrier, const pthread_barrierattr_t *attributes, unsigned count);
struct rz_visit rz_barrier_arrive(void *barrier);
void rz_barrier_leave(struct rz_visit visit);
