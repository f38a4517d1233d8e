// expect: stack-overflow
// Recursion exhausts the main thread's stack.
#include "corpus.h"

NOINLINE int descend(int depth) { return depth ? HIDE(descend(depth - 1)) + 1 : 0; } // BUG

int main(void) { USE(descend(HIDE(TWIN(50000000, 1000)))); }
