// expect: clean
// variants: heap mapped global local
// Two fibers take turns with live locals and blocks, on stacks from each kind of memory.
#include "corpus.h"

#include <sys/mman.h>
#include <ucontext.h>

enum { STACK = 128 << 10, TURNS = 20 };
static ucontext_t scheduler, fibers[2];
static char global_stacks[2 * STACK];

NOINLINE void yield(int self, int depth) {
  char mine[50];
  memset(HIDE(&mine[0]), self, sizeof mine);
  depth ? yield(self, depth - 1) : (void)swapcontext(&fibers[self], &scheduler);
  CHECK(HIDE(&mine[0])[49] == self);
}

static void body(int self) {
  for (int turn = 0; turn < TURNS; turn++) {
    char *block = heap_letters(100);
    yield(self, turn % 5);
    churn(10, 64 << 10);
    CHECK(block[99] == 'a');
    free(block);
  }
}

NOINLINE void run_on(char *stacks) {
  for (int i = 0; i < 2; i++) {
    getcontext(&fibers[i]);
    fibers[i].uc_stack = (stack_t){.ss_sp = stacks + i * STACK, .ss_size = STACK};
    fibers[i].uc_link = &scheduler;
    makecontext(&fibers[i], (void (*)(void))body, 1, i);
  }
  for (int turn = 0; turn < 2 * (TURNS + 1); turn++) {
    swapcontext(&scheduler, &fibers[turn % 2]);
    scrub_stack();
  }
  memset(stacks, 0, 2 * STACK);
}

int main(int argc, char **argv) {
  char local[2 * STACK], *heap = malloc(2 * STACK);
  char *mapped = mmap(NULL, 2 * STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  run_on(VARIANT(heap) ? heap : VARIANT(mapped) ? mapped : VARIANT(local) ? local : global_stacks);
  free(heap);
}
