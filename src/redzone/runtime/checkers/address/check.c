#include "checkers/address/check.h"

#include "checkers/address/frames.h"
#include "checkers/address/globals.h"
#include "checkers/address/objects.h"
#include "findings/finding.h"
#include "findings/text.h"
#include "heap/block.h"
#include "libc/effects/accesses.h"

struct access {
  uintptr_t address;
  size_t size;
  bool is_write;
  const char *via;
  const struct rz_place *place;
};

// Longer ranges are checked a piece at a time: a wild length would have us read terabytes.
#define LONGEST_PIECE (64 * RZ_MIB)

size_t address_answer_valid_prefix(uintptr_t begin, size_t limit) {
  for (size_t done = 0; done < limit; done += LONGEST_PIECE) {
    if (done ? !rz_is_mapped(begin + done) : !rz_has_shadow(begin))
      break; // the access will fault there, and be reported as a crash
    size_t piece = rz_min(limit - done, LONGEST_PIECE);
    size_t valid = rz_shadow_valid_prefix(begin + done, piece);
    if (valid < piece)
      return done + valid;
  }
  return limit;
}

bool address_answer_describes(uintptr_t address) {
  if (!rz_has_shadow(address))
    return false;
  if (rz_frames_describe(address) || rz_globals_describe(address))
    return true;
  struct rz_block block = rz_in_heap(address) ? rz_block_near(address) : (struct rz_block){0};
  if (block.state)
    rz_block_record(block);
  return block.state;
}

// The poison that stands after the valid bytes of the granule at `address`, or in place of them.
static enum rz_poison poison_at(uintptr_t address) {
  const uint8_t *shadow = rz_shadow(address);
  return shadow[0] >= RZ_REACH ? shadow[0] : shadow[1];
}

static const char *kind_at(uintptr_t address) {
  switch (poison_at(address)) {
  case RZ_POISON_HEAP:
  case RZ_POISON_FREED: {
    // Just outside a live block is an overflow, even if the neighbour there has been freed.
    struct rz_block block = rz_block_near(address);
    bool is_freed = block.state && *block.state != RZ_SLOT_LIVE;
    bool is_inside = address - block.begin < rz_max(block.size, is_freed);
    if (!is_inside)
      return "heap-buffer-overflow";
    if (is_freed)
      return "use-after-free";
    // The program poisoned the end of the block's last granule, which has no room to say why.
    return block.header->family == RZ_FAMILY_NEW ? "container-overflow" : "use-after-poison";
  }
  case RZ_POISON_COOKIE:
    return "heap-buffer-overflow";
  case RZ_POISON_STACK:
    return "stack-buffer-overflow";
  case RZ_POISON_OUT_OF_SCOPE:
    return "stack-use-after-scope";
  case RZ_POISON_RETURNED:
    return "stack-use-after-return";
  case RZ_POISON_GLOBAL:
    return "global-buffer-overflow";
  case RZ_POISON_UNINITIALIZED:
    return "initialization-order-fiasco";
  case RZ_POISON_FIELD_PADDING:
    return "intra-object-overflow";
  case RZ_POISON_CONTAINER:
    return "container-overflow";
  default:
    return "use-after-poison";
  }
}

// Whether an option says that such memory is to count as valid.
static bool is_waived(const char *kind, struct access access) {
  bool is_heap =
      rz_text_equals(kind, "heap-buffer-overflow") || rz_text_equals(kind, "use-after-free");
  bool is_global = rz_text_equals(kind, "global-buffer-overflow");
  if ((is_heap && !rz_options.poison_heap) || (is_global && !rz_options.report_globals))
    return true;
  if (rz_options.poison_partial || !(is_heap || is_global))
    return false;
  uintptr_t last_granule = rz_align_down(access.address + access.size - 1, RZ_GRANULE);
  uintptr_t begin = rz_min(access.address, last_granule);
  return begin + address_answer_valid_prefix(begin, last_granule + 1 - begin) > last_granule;
}

static bool begin_access_finding(const char *kind, struct access access) {
  if (is_waived(kind, access))
    return false;
  uintptr_t pcs[RZ_TRACE_LIMIT];
  if (!rz_finding_begin_at(kind, rz_trace_unwind(pcs), (uintptr_t)access.place))
    return false;
  rz_record_text("access", access.is_write ? "write" : "read");
  rz_record_number("size", access.size);
  rz_record_address("address", access.address);
  if (access.via)
    rz_record_text("via", access.via);
  rz_place_record("place", access.place);
  return true;
}

// libc unwinds a cancelled thread without telling us, so the red zones on its stack may be stale.
static bool forget_stale_stack(uintptr_t address) {
  if (!rz_self || !rz_self->is_cancelled || !rz_range_has(rz_self->stack, address))
    return false;
  rz_thread_abandon_frames();
  return true;
}

// Returns whether the access is invalid.
static bool check_access(struct access access) {
  size_t valid = address_answer_valid_prefix(access.address, access.size);
  if (valid < access.size && forget_stale_stack(access.address + valid))
    valid = address_answer_valid_prefix(access.address, access.size);
  if (valid == access.size)
    return false;
  uintptr_t first_bad = access.address + valid;
  if (begin_access_finding(kind_at(first_bad), access)) {
    rz_record_address("first_invalid", first_bad);
    rz_ask_describes(valid ? first_bad - 1 : first_bad);
    rz_finding_end();
  }
  return true;
}

// The program has found an invalid access by itself. Its stack is that of this call. People also
// set breakpoints here, under either name, so each finding passes through.
RZ_EXPORT __attribute__((weak)) RZ_NOINLINE void __asan_report_error(uintptr_t pc, void *bp,
                                                                     void *sp, uintptr_t address,
                                                                     int is_write, size_t size) {
  if (rz_is_reporting)
    return;
  struct access access = {address, size, is_write, NULL, NULL};
  if (!check_access(access) && begin_access_finding("unknown-crash", access)) {
    rz_ask_describes(address);
    rz_finding_end();
  }
}

__asm__(".set _ZN6__asan18ReportGenericErrorEmmmmbmjb, __asan_report_error");

RZ_NOINLINE void address_on_access(const char *via, uintptr_t begin, size_t size, bool is_write) {
  if (RZ_UNLIKELY(address_answer_valid_prefix(begin, size) < size))
    check_access((struct access){begin, size, is_write, via, NULL});
}

RZ_ALWAYS_INLINE bool address_answer_can_skip_access(uintptr_t begin, size_t size) {
  return rz_shadow_is_surely_valid(begin, size);
}

RZ_ALWAYS_INLINE void address_on_sync_used(const char *via, uintptr_t object, size_t size,
                                           bool is_taking) {
  if (!rz_shadow_is_surely_valid(object, size))
    address_on_access(via, object, size, true);
}

RZ_INLINE bool members_hold(const struct rz_site *site, uintptr_t address) {
  for (const struct rz_member *member = site->members; member < site->members + site->count;
       member++)
    if (rz_shadow_valid_prefix(address + member->offset, member->size) < member->size)
      return false;
  return true;
}

RZ_INLINE bool derived_access_holds(uintptr_t base, uintptr_t address, size_t size) {
  if (rz_shadow_valid_prefix(address, size) < size)
    return false;
  // Without a red zone between them, the two are in one object.
  size_t distance = base < address ? address - base : base - address;
  if (distance <= RZ_REACH && rz_shadow_valid_prefix(rz_min(base, address), distance) == distance)
    return true;
  return rz_stays_in(rz_object_near(base), base, (struct rz_range){address, address + size});
}

// What a loop has learnt of the object that `base` points into.
struct rz_extent {
  uintptr_t base;
  struct rz_range range;
};

RZ_INLINE bool learn_extent(struct rz_extent *extent, uintptr_t address) {
  struct rz_range object = rz_object_near(extent->base);
  bool is_known = rz_range_reaches(object, extent->base);
  extent->range = is_known ? object : (struct rz_range){0, UINTPTR_MAX};
  return rz_range_has(extent->range, address);
}

RZ_INLINE size_t member_number(uintptr_t bounds) { return bounds % (1 << RZ_MEMBER_NUMBER_BITS); }

__attribute__((preserve_all, used)) bool rz_site_holds(const struct rz_site *site,
                                                       uintptr_t address, uintptr_t extra) {
  switch (site->kind) {
  case RZ_SITE_KIND_FIXED:
    return members_hold(site, address);
  case RZ_SITE_KIND_ANCHORED:
    return rz_shadow_valid_prefix(address, site->extent) == site->extent;
  case RZ_SITE_KIND_LOOP:
    return extra <= LONGEST_PIECE && rz_shadow_valid_prefix(address, extra) == extra;
  case RZ_SITE_KIND_DERIVED:
    return rz_has_shadow(address + extra) &&
           derived_access_holds(address, address + extra, site->extent);
  case RZ_SITE_KIND_LEARNING:
    return learn_extent((struct rz_extent *)address, extra);
  case RZ_SITE_KIND_CARRIED_BOUNDS:
    return !member_number(extra);
  case RZ_SITE_KIND_OVERLAP:
    return extra + site->extent == 0; // a copy onto itself
  default:
    return false;
  }
}

static struct access member_access(const struct rz_member *member, uintptr_t address) {
  return (struct access){address + member->offset, member->size, member->is_write, NULL,
                         rz_follow(&member->place)};
}

static bool check_members(const struct rz_site *site, uintptr_t address) {
  bool any_invalid = false;
  for (size_t i = 0; i < site->count; i++)
    any_invalid |= check_access(member_access(&site->members[i], address));
  return any_invalid;
}

static bool is_all_valid(uintptr_t begin, size_t size) {
  return rz_has_shadow(begin) && rz_has_shadow(begin + size - 1) &&
         rz_shadow_valid_prefix(begin, size) == size;
}

// Follow the loop in its own order, a piece at a time. Only in a piece that holds an invalid byte
// are its checks replayed, up to the first iteration that goes wrong.
static void check_iterations(const struct rz_site *site, uintptr_t low, size_t length) {
  size_t step = site->stride < 0 ? -(int64_t)site->stride : site->stride;
  size_t left = (length - site->extent) / step + 1;
  uintptr_t address = site->stride > 0 ? low : low + length - site->extent;
  do {
    size_t count = rz_min(left, LONGEST_PIECE / step);
    size_t moved = (count - 1) * step;
    if (!is_all_valid(site->stride > 0 ? address : address - moved, moved + site->extent))
      for (size_t i = 0; i < count; i++)
        if (check_members(site, address + i * site->stride))
          return;
    address += count * site->stride;
    left -= count;
  } while (left && rz_is_mapped(address));
}

static void report_out_of_bounds(const struct rz_site *site, uintptr_t object, uintptr_t offset) {
  const char *kind =
      site->kind == RZ_SITE_KIND_GLOBAL_BOUNDS ? "global-buffer-overflow" : "stack-buffer-overflow";
  if (site->kind == RZ_SITE_KIND_DYNAMIC_BOUNDS) {
    struct rz_block block = rz_block_at(object);
    bool is_live = block.state && block.begin == object && *block.state == RZ_SLOT_LIVE;
    // The program's own operator new may have asked for more than it was asked for.
    if (is_live && (offset > block.size || block.size - offset < site->extent))
      kind = "heap-buffer-overflow";
    else if (!object || *rz_shadow(object - 1) != RZ_POISON_STACK)
      return; // not from our heap, or moved since: the shadow check has the last word
  }
  if (!begin_access_finding(kind, member_access(&site->members[0], object + offset)))
    return;
  const struct rz_variable *variable = rz_follow(&site->variable);
  if (variable)
    rz_variable_record(site->kind == RZ_SITE_KIND_GLOBAL_BOUNDS ? "global" : "stack", variable,
                       (struct rz_range){object, object + variable->size});
  else
    rz_ask_describes(object);
  rz_finding_end();
}

// An access that leaves its object is that object's overflow, whatever it lands in.
static void check_derived(uintptr_t base, struct access access) {
  struct rz_object object = rz_object_at(base);
  if (!object.overflow ||
      rz_stays_in(object.range, base,
                  (struct rz_range){access.address, access.address + access.size})) {
    check_access(access);
  } else if (begin_access_finding(object.overflow, access)) {
    if (rz_range_has(object.range, access.address))
      rz_record_address("first_invalid", object.range.end);
    rz_ask_describes(object.range.begin);
    rz_finding_end();
  }
}

static void check_derived_members(const struct rz_site *site, uintptr_t base, uintptr_t address) {
  for (size_t i = 0; i < site->count; i++)
    check_derived(base, member_access(&site->members[i], address));
}

static void report_outside_member(uintptr_t start, const struct rz_variable *member,
                                  struct access access) {
  struct rz_range range = {start, start + member->size};
  if (check_access(access) || !begin_access_finding("intra-object-overflow", access))
    return;
  if (rz_range_has(range, access.address))
    rz_record_address("first_invalid", range.end);
  rz_variable_record("member", member, range);
  rz_finding_end();
}

__attribute__((used)) void rz_site_report(const struct rz_site *site, uintptr_t address,
                                          uintptr_t extra) {
  switch (site->kind) {
  case RZ_SITE_KIND_FIXED:
    check_members(site, address);
    break;
  case RZ_SITE_KIND_LOOP:
    check_iterations(site, address, extra);
    break;
  case RZ_SITE_KIND_ANCHORED:
    check_derived_members(site, address + site->stride, address);
    break;
  case RZ_SITE_KIND_DERIVED:
    check_derived_members(site, address, address + extra);
    break;
  case RZ_SITE_KIND_LEARNING:
    check_derived_members(site, ((struct rz_extent *)address)->base, extra);
    break;
  case RZ_SITE_KIND_MEMBER_BOUNDS:
    report_outside_member(address - extra, rz_follow(&site->variable),
                          member_access(site->members, address));
    break;
  case RZ_SITE_KIND_CARRIED_BOUNDS:
    report_outside_member(address - ((intptr_t)extra >> RZ_MEMBER_NUMBER_BITS),
                          (struct rz_variable *)rz_follow(&site->variable) + member_number(extra),
                          member_access(site->members, address));
    break;
  case RZ_SITE_KIND_OVERLAP:
    rz_libc_apart("memcpy", address, site->extent, address - extra - site->extent, site->extent);
    break;
  default:
    report_out_of_bounds(site, address, extra);
  }
}

RZ_EXPORT void __redzone_check_derived(uintptr_t base, uintptr_t begin, size_t size, int is_write) {
  size_t offset = begin - base;
  if (!size ||
      (offset <= RZ_REACH && size <= RZ_REACH && rz_shadow_is_surely_valid(base, offset + size)))
    return;
  if (size > LONGEST_PIECE || !rz_has_shadow(begin) || !derived_access_holds(base, begin, size))
    check_derived(base, (struct access){begin, size, is_write, NULL, NULL});
}

// See instrument/address/strict/carrying.py.
RZ_EXPORT RZ_THREAD_LOCAL uint64_t __redzone_carried_bounds[RZ_CARRIED_PARAMETERS];

// A member with no size stands for none.
RZ_EXPORT void __redzone_check_member(uintptr_t begin, size_t offset, size_t size, size_t limit,
                                      int is_write, const struct rz_variable *member) {
  if (size && (offset > limit || size > limit - offset) && member->size)
    report_outside_member(begin - offset, member,
                          (struct access){begin, size, is_write, NULL, NULL});
}

// For accesses that are too wide for an inline check.
RZ_EXPORT void __redzone_check_range(uintptr_t begin, size_t size, int is_write) {
  if (size && !rz_shadow_is_surely_valid(begin, size))
    address_on_access(NULL, begin, size, is_write);
}
