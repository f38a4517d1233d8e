#include "libc/forward_x86_64.h"

#include "events.h"

__attribute__((used)) static void *announce_blocking(struct rz_real *row) {
  rz_on_blocking_call(row->name);
  return rz_real_resolve(row);
}

__attribute__((used, naked)) static void rz_forward_blocking(void) {
  __asm__(RZ_FORWARD_AFTER(announce_blocking));
}
