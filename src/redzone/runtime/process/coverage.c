// Default hooks for coverage, so that a fuzzer's library links into any program.
//
// Code built with -fsanitize=fuzzer-no-link calls these. A fuzzer defines them, and in any other
// program they do nothing.
#include "base/base.h"

#define IGNORED(name) \
  RZ_EXPORT __attribute__((weak)) void __sanitizer_cov_##name(void) {}

IGNORED(8bit_counters_init)
IGNORED(bool_flag_init)
IGNORED(pcs_init)
IGNORED(cfs_init)
IGNORED(trace_pc_guard_init)
IGNORED(trace_pc_guard)
IGNORED(trace_pc_indir)
IGNORED(trace_cmp1)
IGNORED(trace_cmp2)
IGNORED(trace_cmp4)
IGNORED(trace_cmp8)
IGNORED(trace_const_cmp1)
IGNORED(trace_const_cmp2)
IGNORED(trace_const_cmp4)
IGNORED(trace_const_cmp8)
IGNORED(trace_switch)
IGNORED(trace_div4)
IGNORED(trace_div8)
IGNORED(trace_gep)
IGNORED(load1)
IGNORED(load2)
IGNORED(load4)
IGNORED(load8)
IGNORED(load16)
IGNORED(store1)
IGNORED(store2)
IGNORED(store4)
IGNORED(store8)
IGNORED(store16)

RZ_EXPORT __attribute__((weak)) RZ_THREAD_LOCAL uintptr_t __sancov_lowest_stack;
