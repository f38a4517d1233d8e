// Settles the commonest failures of --strict's checks, in assembly.
//
// Under --strict, every access far into a large object fails its inline test and comes here, with
// its base in r11 and its offset on the stack. It is fine if it is valid and either shares a heap
// slot with its base, or shares a variable that objects.c has noted. Saving registers for the same
// test in C made the benchmark's programs a sixth slower.
#include "base/entry_x86_64.h"
#include "heap/spans.h"
#include "process/thread.h"
#include "thread_record.h"

// clang-format off
#define RETURN_ADDRESS "24(%%rsp)"
#define OFFSET "32(%%rsp)"
#define LOAD_ADDRESS "mov " OFFSET ", %%rcx\n add %%r11, %%rcx\n"
#define RESTORE RZ_POP("%%rdx") RZ_POP("%%rcx") RZ_POP("%%rax")

// With the address in rcx. The call's site carries the highest shadow that its size allows.
#define RETURN_IF_VALID \
  "mov %%rcx, %%rax\n" \
  "shr %[granule_bits], %%rax\n" \
  "and %[in_granule], %%ecx\n" \
  "movzbl %c[shadow](%%rax), %%eax\n" \
  "add %%eax, %%ecx\n" \
  "mov " RETURN_ADDRESS ", %%rax\n" \
  "movzbl 1(%%rax), %%eax\n" \
  "cmp %%eax, %%ecx\n" \
  "ja 9f\n" \
  RESTORE \
  "ret $8\n" \
  ".cfi_adjust_cfa_offset 24\n"

RZ_EXPORT RZ_OWN_LANDING_PAD __attribute__((naked)) void __redzone_recheck_derived(void) {
  __asm__(".cfi_def_cfa_offset 16\n" // the offset counts as part of this frame
          ".cfi_offset %%rip, -16\n"
          "endbr64\n"
          RZ_PUSH("%%rax") RZ_PUSH("%%rcx") RZ_PUSH("%%rdx")
          // A pointer just past a block may lie in the next slot, so go by the byte before it.
          "movabs %[before_heap], %%rax\n"
          "add %%r11, %%rax\n"
          "mov %%rax, %%rdx\n"
          "shr %[unit_log], %%rdx\n"
          "cmp %[units], %%rdx\n"
          "jae 2f\n"
          "mov rz_units(%%rip), %%rcx\n"
          "lea (%%rcx,%%rdx,8), %%rdx\n"
          "mov (%%rdx), %%ecx\n"
          "movzwl 4(%%rdx), %%edx\n"
          "imul %[class_size], %%edx, %%edx\n"
          "test %%edx, %%edx\n"
          "jz 1f\n"

          // A small block: both must have the same slot index, the top of offset * reciprocal.
          "shl %[unit_log], %%rcx\n"
          "sub %%rcx, %%rax\n"
          "lea rz_classes(%%rip), %%rcx\n"
          "add %%rcx, %%rdx\n"
          "sub %c[margin](%%rdx), %%eax\n"
          "mov " OFFSET ", %%rcx\n"
          "add $0x10000, %%rcx\n"
          "cmp $0x20000, %%rcx\n" // or the product could wrap
          "jae 9f\n"
          "lea 1 - 0x10000(%%rax,%%rcx), %%rcx\n"
          "imul %c[reciprocal](%%rdx), %%rax\n"
          "imul %c[reciprocal](%%rdx), %%rcx\n"
          "xor %%rcx, %%rax\n"
          "shr %[reciprocal_bits], %%rax\n"
          "jnz 9f\n"
          LOAD_ADDRESS
          RETURN_IF_VALID

          // A large block.
          "1: imul %[span_size], %%rcx, %%rdx\n"
          "add rz_spans(%%rip), %%rdx\n"
          LOAD_ADDRESS
          "cmp %c[block](%%rdx), %%rcx\n"
          "jb 9f\n"
          "cmp %c[block] + 8(%%rdx), %%rcx\n"
          "jae 9f\n"
          RETURN_IF_VALID

          // A local or a global.
          "2: mov rz_self@GOTTPOFF(%%rip), %%rax\n"
          "mov %%fs:(%%rax), %%rdx\n"
          "test %%rdx, %%rdx\n"
          "jz 9f\n"
          "mov %%r11d, %%eax\n"
          "shr %[stretch_log], %%eax\n"
          "and %[last_entry], %%eax\n"
          "imul %[entry_size], %%eax, %%eax\n"
          "lea %c[cache](%%rdx,%%rax), %%rdx\n"
          LOAD_ADDRESS
          "cmp (%%rdx), %%r11; jb 9f\n"
          "cmp (%%rdx), %%rcx; jb 9f\n"
          "cmp 8(%%rdx), %%r11; ja 9f\n"
          "cmp 8(%%rdx), %%rcx; jae 9f\n"
          "mov %c[guard](%%rdx), %%rax\n"
          "cmpb %[reach], (%%rax); jb 9f\n"
          "mov %c[version_at](%%rdx), %%rax\n"
          "mov (%%rax), %%rax\n"
          "cmp %c[version](%%rdx), %%rax; jne 9f\n"
          RETURN_IF_VALID

          "9:" RESTORE
          "jmp __redzone_recheck_with@PLT"
          :
          : [shadow] "i"(RZ_SHADOW_OFFSET), [reach] "i"(RZ_REACH),
            [granule_bits] "i"(RZ_GRANULE_BITS), [in_granule] "i"(RZ_GRANULE - 1),
            [before_heap] "i"(-RZ_HEAP_BASE - 1), [units] "i"(RZ_HEAP_SIZE / RZ_UNIT),
            [unit_log] "i"(__builtin_ctzl(RZ_UNIT)),
            [class_size] "i"(sizeof(struct rz_class)),
            [margin] "i"(offsetof(struct rz_class, margin)),
            [reciprocal] "i"(offsetof(struct rz_class, reciprocal)),
            [reciprocal_bits] "i"(RZ_RECIPROCAL_BITS),
            [span_size] "i"(sizeof(struct rz_span)), [block] "i"(offsetof(struct rz_span, block)),
            [cache] "i"(offsetof(struct rz_thread_record, address.variable_cache)),
            [last_entry] "i"(RZ_CACHED_VARIABLES - 1),
            [stretch_log] "i"(RZ_CACHE_STRETCH_LOG),
            [entry_size] "i"(sizeof(struct rz_cached_variable)),
            [guard] "i"(offsetof(struct rz_cached_variable, guard)),
            [version_at] "i"(offsetof(struct rz_cached_variable, version_at)),
            [version] "i"(offsetof(struct rz_cached_variable, version)));
}
// clang-format on

_Static_assert(sizeof(struct rz_unit) == 8 && offsetof(struct rz_unit, class) == 4 &&
                   RZ_CLASS_LARGE == 0 && offsetof(struct rz_cached_variable, range) == 0,
               "the code above reads these directly");

// The compiler does not see into assembly, and would otherwise be free to split or drop these.
__attribute__((used)) static void *const named_above[] = {&rz_units, &rz_spans, rz_classes};
