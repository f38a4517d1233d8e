// expect: initialization-order-fiasco
// flags: CORPUS/parts/page_info.cc
// options: check_initialization_order=1
// An initialiser reads a global of the next file, whose constructor has not run.
#include "corpus.h"
#include "parts/page_info.h"

static long arena_bytes = 16 * TWIN(page_info.bytes, bytes_on_demand() + word_bytes); // BUG

int main() { CHECK(arena_bytes && page_info.bytes && *private_bytes()); }
