// expect: unsafe-library-call
// Fibers that switch stacks in assembly leave and enter their nonblocking functions in any order.
#include "corpus.h"

#include <stdint.h>

void jump(void **from, void *to);
__asm__("jump: push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi); mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret");

static void *scheduler, *fibers[2];

static void process(int own) __attribute__((nonblocking)) {
  jump(&fibers[own], scheduler);
  if (TWIN(own, 0)) USE(malloc(1)); // BUG
}

__attribute__((noinline)) static void live(int own) {
  USE(malloc(1));
  process(own);
  USE(malloc(1));
  jump(&fibers[own], scheduler);
}

static void first(void) { live(0), abort(); }
static void second(void) { live(1), abort(); }

static void *prepare(uintptr_t *top, void (*entry)(void)) {
  top[-1] = 8; // a return address that is never used
  top[-2] = (uintptr_t)entry;
  return top - 8;
}

int main(void) {
  enum { WORDS = 1 << 15 };
  _Alignas(16) uintptr_t local[WORDS] = {0};
  fibers[0] = prepare(local + WORDS, first);
  fibers[1] = prepare((uintptr_t *)calloc(WORDS, sizeof *local) + WORDS, second);
  for (int turn = 0; turn < 4; turn++) {
    jump(&scheduler, fibers[turn % 2]);
    USE(malloc(1));
  }
}
