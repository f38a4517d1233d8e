#include "checkers/address/frames.h"

#include "base/options.h"
#include "base/real.h"
#include "heap/scan.h"

#include <stdalign.h>

// The slots of ring N are SMALLEST_FRAME << N bytes. Checked code takes them in order until it
// meets a stop, a free slot that is made to look in use. One ends each stretch, and one the ring.
//
// A stale pointer goes unnoticed only while a live frame has its slot. So a ring reuses no slot
// until it has its full size. After that it makes laps of two stretches, to stay in the cache, but
// moves on to older slots whenever a stretch fills with live frames, as it does in a recursion.
#define SMALLEST_FRAME ((size_t)RZ_SMALLEST_FRAME)
#define LARGEST_RING RZ_MIB
#define RING_STRIDE (LARGEST_RING + (SMALLEST_FRAME << (RZ_FRAME_CLASSES - 1)))
enum { SHORTEST_STRETCH = 4096, SLOTS_PER_LIVE_FRAME = 8, PROBES = 8, AREA_LIMIT = 1 << 18 };

static struct rz_frame always_in_use = {.room = &always_in_use};

RZ_EXPORT RZ_THREAD_LOCAL struct rz_frame *__redzone_next_frame[RZ_FRAME_CLASSES] = {
    [0 ... RZ_FRAME_CLASSES - 1] = &always_in_use};

bool rz_areas_push(struct rz_areas *areas, struct rz_range range) {
  if (!areas->items)
    areas->items = rz_private_memory(AREA_LIMIT * sizeof *areas->items);
  size_t index = RZ_LOAD(areas->count);
  if (index == AREA_LIMIT)
    return false;
  // Twice, since a signal handler may use the entry before the count protects it.
  areas->items[index] = range;
  RZ_STORE(areas->count, index + 1);
  atomic_signal_fence(memory_order_seq_cst);
  areas->items[index] = range;
  return true;
}

static void clear_area(struct rz_range area) {
  if (!rz_shadow_is_freed(area.begin)) // or it was on a fiber's stack, which has been freed
    rz_shadow_clear(area.begin, area.end - area.begin);
}

// Functions do not take their areas off the list. An area at or below a new one is finished, or
// on another stack, where dropping its red zones is safe.
RZ_INLINE void push_stack_area(struct rz_thread *thread, struct rz_range area) {
  struct rz_areas *areas = &rz_address_thread(thread)->stack_areas;
  for (size_t count; (count = RZ_LOAD(areas->count)) && areas->items[count - 1].begin < area.end;) {
    if (*rz_shadow(areas->items[count - 1].begin) == RZ_POISON_STACK)
      clear_area(areas->items[count - 1]);
    RZ_STORE(areas->count, count - 1);
  }
  rz_areas_push(areas, area);
}

static void clear_stack_areas(struct rz_thread *thread) {
  const struct rz_areas *areas = &rz_address_thread(thread)->stack_areas;
  for (size_t i = 0; i < RZ_LOAD(areas->count); i++)
    clear_area(areas->items[i]);
}

void address_on_frames_abandoned(void) {
  struct rz_thread *thread = rz_self;
  if (!thread)
    return;
  rz_address_thread(thread)->has_unwound = true;
  clear_stack_areas(thread);
}

static struct rz_range ring_of(const struct rz_thread *thread, size_t class) {
  uintptr_t begin = rz_address_thread(thread)->rings + class * RING_STRIDE;
  return (struct rz_range){begin, begin + rz_address_thread(thread)->ring_sizes[class]};
}

// A frame that longjmp or an exception skipped is known to be dead once its room is overwritten.
static bool is_in_use(const struct rz_thread *thread, const struct rz_frame *frame) {
  const struct rz_frame *room = frame->room;
  if (!room)
    return false;
  return !rz_address_thread(thread)->has_unwound || !rz_range_has(thread->stack, (uintptr_t)room) ||
         room->slot == frame;
}

static size_t stretch_size(size_t class) {
  return rz_max(SHORTEST_STRETCH, 2 * SMALLEST_FRAME << class);
}

static struct rz_frame *slot_at(const struct rz_thread *thread, size_t class, size_t offset) {
  return (struct rz_frame *)(ring_of(thread, class).begin + offset);
}

// Of the stretch that ends at the offset `end`.
static bool is_crowded(const struct rz_thread *thread, size_t class, size_t end) {
  size_t slot_size = SMALLEST_FRAME << class;
  size_t live_bytes = 0;
  for (size_t at = end - stretch_size(class); at < end; at += slot_size)
    live_bytes += slot_at(thread, class, at)->room ? slot_size : 0;
  return live_bytes * SLOTS_PER_LIVE_FRAME > stretch_size(class);
}

// Move the stop from the start of a stretch to its end, in an order that suits a signal handler.
static size_t open_stretch(struct rz_thread *thread, size_t class, size_t begin) {
  size_t end = begin + stretch_size(class);
  if (!slot_at(thread, class, end)->room)
    slot_at(thread, class, end)->room = &always_in_use;
  atomic_signal_fence(memory_order_seq_cst);
  rz_address_thread(thread)->ring_sizes[class] =
      rz_max(rz_address_thread(thread)->ring_sizes[class], end);
  if (slot_at(thread, class, begin)->room == &always_in_use)
    slot_at(thread, class, begin)->room = NULL;
  return begin;
}

// A recursion moves through the ring faster than the processor prefetches, as that stops at pages.
static void prefetch_stretch(const struct rz_thread *thread, size_t class, size_t begin) {
  uintptr_t first = (uintptr_t)slot_at(thread, class, begin);
  for (size_t at = 0; at <= SHORTEST_STRETCH; at += rz_max(SMALLEST_FRAME << class, 256))
    __builtin_prefetch((const char *)first + at, 1, 0);
  __builtin_prefetch(rz_shadow(first), 1, 0);
}

static size_t begin_lap(struct rz_thread *thread, size_t class, size_t offset) {
  prefetch_stretch(thread, class, (offset + stretch_size(class)) % LARGEST_RING);
  rz_address_thread(thread)->laps[class] = offset % LARGEST_RING;
  return open_stretch(thread, class, offset % LARGEST_RING);
}

// Where to go on from the stretch that ends at the offset `end`.
static size_t next_stretch(struct rz_thread *thread, size_t class, size_t end) {
  size_t lap = rz_address_thread(thread)->laps[class];
  if (rz_address_thread(thread)->ring_sizes[class] < LARGEST_RING || end % LARGEST_RING == 0 ||
      is_crowded(thread, class, end))
    return begin_lap(thread, class, end);
  return open_stretch(thread, class, end - lap == stretch_size(class) ? end : lap);
}

// Null if the ring seems to be full.
static struct rz_frame *find_slot(struct rz_thread *thread, size_t class) {
  if (!rz_address_thread(thread)->rings) {
    size_t alignment = RING_STRIDE - LARGEST_RING;
    rz_address_thread(thread)->rings = rz_align_up(
        (uintptr_t)rz_private_memory(RZ_FRAME_CLASSES * RING_STRIDE + alignment), alignment);
    rz_keep_in_core(rz_address_thread(thread)->rings, RZ_FRAME_CLASSES * RING_STRIDE);
  }
  size_t stretch = stretch_size(class);
  size_t at = (uintptr_t)__redzone_next_frame[class] - ring_of(thread, class).begin;
  if (at > LARGEST_RING) // the thread's first frame, in a ring that it may have inherited
    at = rz_address_thread(thread)->ring_sizes[class]
             ? rz_address_thread(thread)->laps[class] + stretch
             : 0;
  for (int probes = 0; probes < PROBES; probes++, at += SMALLEST_FRAME << class) {
    if (!(at & (stretch - 1)))
      at = next_stretch(thread, class, at);
    if (!is_in_use(thread, slot_at(thread, class, at)))
      return slot_at(thread, class, at);
  }
  // Leap over a run of live frames.
  at = rz_align_down(at, stretch);
  for (size_t leap = stretch; leap < rz_address_thread(thread)->ring_sizes[class]; leap *= 2) {
    at = begin_lap(thread, class, rz_min(at + leap, rz_address_thread(thread)->ring_sizes[class]));
    if (!is_in_use(thread, slot_at(thread, class, at)))
      return slot_at(thread, class, at);
  }
  __redzone_next_frame[class] = slot_at(thread, class, at + (SMALLEST_FRAME << class));
  return NULL;
}

// While it is not 0, this thread's new frames stay on its real stack.
static RZ_THREAD_LOCAL unsigned fake_stack_suppressions;

RZ_EXPORT void __asan_suppress_fake_stack(void) {
  fake_stack_suppressions++;
  for (size_t class = 0; class < RZ_FRAME_CLASSES; class++)
    __redzone_next_frame[class] = &always_in_use;
}

RZ_EXPORT void __asan_unsuppress_fake_stack(void) {
  fake_stack_suppressions -= fake_stack_suppressions != 0;
}

RZ_INLINE struct rz_frame *enter_frame(struct rz_frame *room, size_t size, bool prefers_ring) {
  struct rz_thread *thread = rz_thread_current();
  if (!thread)
    return room;
  size_t class = rz_log2((size - 1) / SMALLEST_FRAME * 2 + 1);
  if (class < RZ_FRAME_CLASSES && prefers_ring && !fake_stack_suppressions) {
    struct rz_frame *frame = find_slot(thread, class);
    if (frame) {
      __redzone_next_frame[class] = (struct rz_frame *)((char *)frame + (SMALLEST_FRAME << class));
      return frame;
    }
  }
  push_stack_area(thread, (struct rz_range){(uintptr_t)room, (uintptr_t)room + size});
  return room;
}

RZ_EXPORT struct rz_frame *__redzone_enter(struct rz_frame *room, size_t size) {
  return enter_frame(room, size, rz_options.detect_stack_use_after_return);
}

// These two are for -fsanitize-address-use-after-return=always and =never.
RZ_EXPORT struct rz_frame *__redzone_enter_off_stack(struct rz_frame *room, size_t size) {
  return enter_frame(room, size, true);
}

RZ_EXPORT struct rz_frame *__redzone_enter_on_stack(struct rz_frame *room, size_t size) {
  return enter_frame(room, size, false);
}

// A call to libc costs more than a short run takes, and its masked stores delay the next check.
RZ_INLINE void fill_shadow(uint8_t *shadow, uint8_t value, size_t count) {
  if (count - 8 > 128) {
    rz_memset(shadow, value, count);
    return;
  }
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t done = 0; done + 8 < count; done += 8)
    __builtin_memset_inline(shadow + done, value, 8);
  __builtin_memset_inline(shadow + count - 8, value, 8);
}

// Give a VLA or an alloca its red zones, in an area of `area_size` bytes whose shadow is clear.
RZ_EXPORT void __redzone_enter_dynamic(struct rz_frame *frame, size_t area_size, size_t size,
                                       const struct rz_frame_note *note) {
  struct rz_thread *thread = RZ_LIKELY(rz_self) ? rz_self : rz_thread_current();
  uintptr_t area = (uintptr_t)frame;
  // Written first, so that a size too large for the stack faults here.
  *frame = (struct rz_frame){.room = frame, .note = note, .dynamic_size = size};
  if (!thread || size >= area_size)
    return;
  push_stack_area(thread, (struct rz_range){area, area + area_size});
  uintptr_t begin = area + note->variables[0].offset;
  uint8_t *end = rz_shadow(rz_align_up(begin + size, RZ_GRANULE));
  // The ramp may start in the left red zone, which is then written over it.
  size_t count = rz_min(end - rz_shadow(area), 32);
  rz_shadow_copy(
      end - count,
      &rz_shadow_ramps[size % RZ_GRANULE][RZ_RAMP_END + (size % RZ_GRANULE != 0)] - count, count);
  fill_shadow(rz_shadow(area), RZ_POISON_STACK, (begin - area) / RZ_GRANULE);
  fill_shadow(end, RZ_POISON_STACK, rz_shadow(area + area_size) - end);
}

RZ_EXPORT void __redzone_leave_dynamic(uintptr_t sp, uintptr_t restored_sp) {
  if (sp < restored_sp)
    fill_shadow(rz_shadow(sp), 0, (restored_sp - sp) / RZ_GRANULE);
}

// For runs of shadow too long to write inline.
RZ_EXPORT void __redzone_fill_shadow(uint8_t *shadow, int value, size_t count) {
  rz_memset(shadow, value, count);
}

RZ_EXPORT void __redzone_abandon_frames(void) { rz_thread_abandon_frames(); }

#define FOR_EACH_SLOT(thread, frame, class) \
  for (size_t class = 0; class < RZ_FRAME_CLASSES; class++) \
    for (struct rz_frame *frame = (struct rz_frame *)ring_of(thread, class).begin; \
         (uintptr_t)frame < ring_of(thread, class).end; \
         frame = (struct rz_frame *)((char *)frame + (SMALLEST_FRAME << class)))

void rz_frames_thread_end(struct rz_thread *thread) {
  clear_stack_areas(thread);
  RZ_STORE(rz_address_thread(thread)->stack_areas.count, 0);
  if (thread->tid != RZ_SYSCALL(gettid))
    return; // it vanished in a fork, and its frames may hold all that points to some blocks
  for (size_t class = 0; class < RZ_FRAME_CLASSES; class++)
    __redzone_next_frame[class] = &always_in_use;
  // The next thread inherits the rings. A frame of a fiber may outlive this one.
  if (rz_address_thread(thread)->has_unwound || thread->is_cancelled)
    FOR_EACH_SLOT (thread, frame, class) {
      if (rz_range_has(thread->stack, (uintptr_t)frame->room))
        frame->room = NULL;
    }
  rz_address_thread(thread)->has_unwound = false;
}

// The next part of a slot from `at` on that holds a local. The rest is poisoned, and has only what
// earlier frames left.
static struct rz_range next_local(uintptr_t at, uintptr_t end) {
  size_t valid = 0;
  while (at < end && !(valid = rz_shadow_valid_prefix(at, end - at)))
    at += RZ_GRANULE;
  return (struct rz_range){at, at + rz_align_up(valid, RZ_GRANULE)};
}

#define FOR_EACH_LOCAL(local, frame, slot_end) \
  for (struct rz_range local = next_local((uintptr_t)((frame) + 1), slot_end); \
       local.begin < local.end; local = next_local(local.end, slot_end))

void rz_frames_scan(struct rz_thread *thread, struct rz_scanner *scanner) {
  FOR_EACH_SLOT (thread, frame, class) {
    // Another thread may end, and its stack go, while we look.
    if (thread == rz_self ? !is_in_use(thread, frame) : !frame->room)
      continue;
    FOR_EACH_LOCAL (local, frame, (uintptr_t)frame + (SMALLEST_FRAME << class)) {
      rz_scan(scanner, local);
    }
  }
}

struct rz_range rz_frames_slot_at(const struct rz_thread *thread, uintptr_t address) {
  size_t class = (address - rz_address_thread(thread)->rings) / RING_STRIDE;
  if (class >= RZ_FRAME_CLASSES || !rz_range_has(ring_of(thread, class), address))
    return (struct rz_range){0, 0};
  uintptr_t begin = rz_align_down(address, SMALLEST_FRAME << class);
  return (struct rz_range){begin, begin + (SMALLEST_FRAME << class)};
}

void address_on_stack_marked(struct rz_range stack, rz_marker *visit) {
  uintptr_t at = rz_align_up(stack.begin, alignof(struct rz_frame));
  for (; at + sizeof(struct rz_frame) <= stack.end; at += alignof(struct rz_frame)) {
    const struct rz_frame *room = (const struct rz_frame *)at;
    uintptr_t slot = (uintptr_t)room->slot;
    if (slot - RZ_PRIVATE_BASE >= RZ_PRIVATE_SIZE || slot % SMALLEST_FRAME ||
        room->slot->room != room)
      continue;
    RZ_FOR_EACH_THREAD (thread) {
      uintptr_t end = rz_frames_slot_at(thread, slot).end;
      FOR_EACH_LOCAL (local, room->slot, end) {
        visit(local.begin, local.end);
      }
    }
  }
}

// Looks at no more than the `latest` areas of real stacks.
static const struct rz_frame *frame_holding(const struct rz_thread *thread, uintptr_t address,
                                            size_t latest) {
  uintptr_t slot = rz_frames_slot_at(thread, address).begin;
  if (slot)
    return (const struct rz_frame *)slot;
  const struct rz_areas *areas = &rz_address_thread(thread)->stack_areas;
  for (size_t i = RZ_LOAD(areas->count); i-- && latest--;)
    if (rz_range_has(areas->items[i], address) &&
        *rz_shadow(areas->items[i].begin) == RZ_POISON_STACK)
      return (const struct rz_frame *)areas->items[i].begin;
  return NULL;
}

static struct rz_range range_in_frame(const struct rz_frame *frame,
                                      const struct rz_variable *variable) {
  uintptr_t begin = (uintptr_t)frame + variable->offset;
  return (struct rz_range){
      begin, begin + (variable->size == RZ_DYNAMIC_SIZE ? frame->dynamic_size : variable->size)};
}

static const struct rz_variable *nearest_variable(const struct rz_frame *frame, uintptr_t address) {
  const struct rz_variable *nearest = frame->note->variables;
  const struct rz_variable *last = nearest + frame->note->count - 1;
  while (nearest < last && rz_range_distance(range_in_frame(frame, nearest + 1), address) <
                               rz_range_distance(range_in_frame(frame, nearest), address))
    nearest++;
  return nearest;
}

struct rz_cached_variable rz_frames_variable_near(uintptr_t address) {
  const struct rz_frame *frame = rz_self ? frame_holding(rz_self, address, PROBES) : NULL;
  if (!frame && address - RZ_PRIVATE_BASE < RZ_PRIVATE_SIZE)
    for (const struct rz_thread *other = RZ_LOAD(rz_threads); other && !frame; other = other->next)
      frame = frame_holding(other, address, 0);
  if (!frame || !frame->room || *rz_shadow((uintptr_t)frame) != RZ_POISON_STACK)
    return (struct rz_cached_variable){0};
  const struct rz_variable *variable = nearest_variable(frame, address);
  // A note does not say how long a VLA is this time.
  const uintptr_t *version_at =
      variable->size == RZ_DYNAMIC_SIZE ? NULL : (const uintptr_t *)&frame->note;
  return (struct rz_cached_variable){range_in_frame(frame, variable), version_at,
                                     (uintptr_t)frame->note, rz_shadow((uintptr_t)frame)};
}

static void describe_frame(const struct rz_frame *frame, uintptr_t address) {
  // The note may have gone with its library, or an unchecked overflow may have hit the header.
  uint32_t magic = 0;
  if (!rz_read_memory(&magic, (uintptr_t)frame->note, sizeof magic) || magic != RZ_FRAME_MAGIC)
    return;
  const struct rz_variable *variable = nearest_variable(frame, address);
  rz_variable_record("stack", variable, range_in_frame(frame, variable));
}

bool rz_frames_describe(uintptr_t address) {
  RZ_FOR_EACH_THREAD (thread) {
    const struct rz_frame *frame = frame_holding(thread, address, SIZE_MAX);
    if (frame) {
      describe_frame(frame, address);
      return true;
    }
  }
  return false;
}
