// Says what object an address belongs to.
#include "checkers/race/modules.h"
#include "checkers/race/objects.h"
#include "findings/locals.h"
#include "findings/record.h"
#include "heap/block.h"

// While a local that other threads could reach is in scope, its frame holds a label for it.
// instrument/race/labels.py is the other end.
struct label {
  uint64_t scrambled_address; // xor RZ_LOCAL_MAGIC
  const struct rz_local *local;
};

// A frame is seldom larger.
#define FARTHEST_LABEL (16 * RZ_MIB)

static bool is_label_for(struct label label, uintptr_t address) {
  uintptr_t begin = label.scrambled_address ^ RZ_LOCAL_MAGIC;
  return begin <= address && address - begin < FARTHEST_LABEL && rz_is_local(label.local) &&
         address - begin < label.local->size;
}

// The stack's owner runs on meanwhile, and may end.
static struct label find_label(struct rz_range stack, uintptr_t address) {
  enum { WORDS = RZ_PAGE / sizeof(uintptr_t) };
  static uintptr_t words[WORDS + 1];
  uintptr_t home = rz_align_down(address, RZ_PAGE);
  for (size_t step = 1; step < 2 * FARTHEST_LABEL / RZ_PAGE; step++) {
    uintptr_t page = step % 2 ? home + step / 2 * RZ_PAGE : home - step / 2 * RZ_PAGE;
    if (page + RZ_PAGE <= stack.begin || page >= stack.end)
      continue;
    size_t count = rz_read_memory(words, page, sizeof words) / sizeof *words;
    for (size_t i = 0; i + 1 < count; i++) {
      struct label label = {words[i], (const struct rz_local *)words[i + 1]};
      if (is_label_for(label, address))
        return label;
    }
  }
  return (struct label){0, NULL};
}

bool race_answer_describes(uintptr_t address) {
  rz_record_external_type(address);
  struct rz_block block = rz_block_at(address);
  if (block.state) {
    rz_block_record(block);
    return true;
  }
  // The reporter finds a global's name and extent in its module's symbols.
  if (rz_module_at(address).path) {
    rz_record_place_in_module("global", address);
    return true;
  }
  RZ_FOR_EACH_THREAD (thread) {
    struct rz_range stack = thread->stack;
    struct label label =
        rz_range_has(stack, address) ? find_label(stack, address) : (struct label){0};
    if (label.local) {
      rz_local_record(label.local, label.scrambled_address ^ RZ_LOCAL_MAGIC, label.local->size);
      return true;
    }
  }
  return false;
}
