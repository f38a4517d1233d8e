#include "checkers/guard/pool.h"

#include "base/options.h"
#include "base/real.h"
#include "base/system.h"
#include "checkers/guard/report.h"
#include "process/trace.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#define GAP (64 * RZ_KIB) // a multiple of every size of page
#define STRIDE (GAP + RZ_LARGEST_GUARDED)

// A freed block up to this size keeps its pages, which saves a fault at the slot's next use.
#define LARGEST_KEPT (8 * RZ_KIB)

enum { SLACK_BYTE = 0xa7, OWN_FRAMES = 4 };

struct rz_range rz_pool;
atomic_int rz_pool_room;
static struct rz_guarded *slots;
static size_t slot_count, page_size;

static long map_anywhere(size_t size, int protection) {
  return RZ_SYSCALL(mmap, 0, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

bool rz_pool_init(size_t count) {
  long table = map_anywhere(count * sizeof *slots, PROT_READ | PROT_WRITE);
  long begin = map_anywhere(count * STRIDE + GAP, PROT_NONE);
  if (table < 0 || begin < 0)
    return false;
  slots = (struct rz_guarded *)table;
  slot_count = count;
  page_size = getauxval(AT_PAGESZ);
  rz_pool = (struct rz_range){begin, begin + count * STRIDE + GAP};
  RZ_STORE(rz_pool_room, (int)count);
  return true;
}

struct rz_guarded *rz_pool_slot_near(uintptr_t address) {
  size_t offset = rz_max(address - rz_pool.begin, GAP / 2) - GAP / 2;
  return &slots[rz_min(offset / STRIDE, slot_count - 1)];
}

static struct rz_range pages_of(struct rz_range block) {
  return (struct rz_range){rz_align_down(block.begin, page_size),
                           rz_align_up(rz_max(block.end, block.begin + 1), page_size)};
}

static bool protect(struct rz_range pages, int protection) {
  return RZ_SYSCALL(mprotect, pages.begin, pages.end - pages.begin, protection) == 0;
}

RZ_THREAD_LOCAL int rz_known_tid;

int rz_thread_number(void) {
  if (!rz_known_tid) {
    long tid = RZ_SYSCALL(gettid);
    rz_known_tid = tid == RZ_SYSCALL(getpid) ? -1 : (int)tid;
  }
  return rz_known_tid < 0 ? 0 : rz_known_tid;
}

static void note_call_site(struct rz_call_site *site) {
  size_t limit = rz_min(rz_options.malloc_context_size + OWN_FRAMES, RZ_MOST_GUARD_FRAMES);
  site->thread = rz_thread_number();
  site->depth = rz_trace_unwind_up_to(site->pcs, limit).depth;
}

// In turn, so that a freed block stays closed for as long as it can.
static struct rz_guarded *take_slot(void) {
  static atomic_size_t next;
  for (size_t tries = 0; tries < slot_count && RZ_LOAD(rz_pool_room) > 0; tries++) {
    struct rz_guarded *slot = &slots[atomic_fetch_add(&next, 1) % slot_count];
    enum rz_guard_state state = RZ_LOAD(slot->state);
    if ((state == RZ_UNUSED || state == RZ_FREED) &&
        atomic_compare_exchange_strong(&slot->state, &state, RZ_CHANGING)) {
      rz_pool_room--;
      return slot;
    }
  }
  return NULL;
}

static void give_slot_back(struct rz_guarded *slot, enum rz_guard_state state) {
  RZ_STORE(slot->state, state);
  rz_pool_room++;
}

void *rz_pool_allocate(size_t size, size_t alignment, bool is_on_the_right) {
  struct rz_guarded *slot = take_slot();
  if (!slot)
    return NULL;
  uintptr_t begin = rz_pool.begin + GAP + (slot - slots) * STRIDE;
  if (is_on_the_right)
    begin = rz_align_down(begin + RZ_LARGEST_GUARDED - rz_max(size, 1), alignment);
  slot->block = (struct rz_range){begin, begin + size};
  struct rz_range pages = pages_of(slot->block);
  if (!protect(pages, PROT_READ | PROT_WRITE)) {
    give_slot_back(slot, RZ_UNUSED);
    return NULL;
  }
  rz_memset((void *)pages.begin, SLACK_BYTE, begin - pages.begin);
  rz_memset((void *)slot->block.end, SLACK_BYTE, pages.end - slot->block.end);
  note_call_site(&slot->allocation);
  RZ_STORE(slot->state, RZ_LIVE);
  return (void *)begin;
}

static bool is_slack(uintptr_t begin, uintptr_t end) {
  unsigned char differences = 0;
  for (const unsigned char *at = (const unsigned char *)begin; at < (const unsigned char *)end;
       at++)
    differences |= *at ^ SLACK_BYTE;
  return !differences;
}

// The written byte that is nearest to the block, or 0.
static uintptr_t damage_around(struct rz_range block) {
  struct rz_range pages = pages_of(block);
  if (block.end - block.begin >= page_size) // the program may have protected a page of it
    protect(pages, PROT_READ | PROT_WRITE);
  if (is_slack(block.end, pages.end) && is_slack(pages.begin, block.begin))
    return 0;
  for (uintptr_t at = block.end; at < pages.end; at++)
    if (*(const uint8_t *)at != SLACK_BYTE)
      return at;
  for (uintptr_t at = block.begin - 1; at >= pages.begin; at--)
    if (*(const uint8_t *)at != SLACK_BYTE)
      return at;
  return 0;
}

void rz_pool_free(uintptr_t address) {
  struct rz_guarded *slot = rz_pool_slot_near(address);
  enum rz_guard_state state = RZ_LIVE;
  if (address != slot->block.begin ||
      !atomic_compare_exchange_strong(&slot->state, &state, RZ_CHANGING)) {
    rz_report_bad_free(slot, address);
    return;
  }
  uintptr_t damage = damage_around(slot->block);
  if (damage)
    rz_report_damage(slot, damage);
  note_call_site(&slot->free);
  struct rz_range pages = pages_of(slot->block);
  protect(pages, PROT_NONE);
  if (slot->block.end - slot->block.begin > LARGEST_KEPT)
    rz_release_pages(pages);
  give_slot_back(slot, RZ_FREED);
}

// Many blocks are never freed. With other threads about, one could be closed under us.
__attribute__((destructor)) static void check_slack_at_exit(void) {
  extern char __libc_single_threaded __attribute__((weak));
  for (size_t i = 0; &__libc_single_threaded && __libc_single_threaded && i < slot_count; i++) {
    uintptr_t damage = slots[i].state == RZ_LIVE ? damage_around(slots[i].block) : 0;
    if (damage)
      rz_report_damage(&slots[i], damage);
  }
}

// The program may go on using a freed block, so no other may take its place.
bool rz_pool_open(uintptr_t address) {
  enum rz_guard_state freed = RZ_FREED;
  if (atomic_compare_exchange_strong(&rz_pool_slot_near(address)->state, &freed, RZ_RETIRED))
    rz_pool_room--;
  return protect(pages_of((struct rz_range){address, address}), PROT_READ | PROT_WRITE);
}
