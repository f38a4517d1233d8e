#include "checkers/uninit/errands.h"

#include "checkers/uninit/evidence.h"
#include "checkers/uninit/pointers.h"
#include "checkers/uninit/report.h"
#include "libc/effects/accesses.h"

// The unset values that the thread has latest taken into registers. A mask does not say which of
// them it comes from, so a report names the likeliest.
static RZ_THREAD_LOCAL struct {
  struct taken_value {
    struct rz_origin origin;
    const void *frame;
    bool is_whole; // and so no word with padding in it
  } values[8];
  size_t count;
} taken;

RZ_INLINE struct rz_origin *note_taken(const void *frame, bool is_whole) {
  struct taken_value *value = &taken.values[taken.count++ % RZ_COUNT(taken.values)];
  value->frame = frame;
  value->is_whole = is_whole;
  return &value->origin;
}

static struct rz_origin latest_origin(void) {
  return taken.values[(taken.count - 1) % RZ_COUNT(taken.values)].origin;
}

// `known` is the pass's word for a local that is not in memory, or else 0.
RZ_INLINE struct rz_origin likeliest_origin(uint64_t known, const void *frame) {
  if (known)
    return (struct rz_origin){.pattern = known, .position = known >> 32};
  const struct taken_value *best = NULL;
  int best_score = -1;
  for (size_t age = 1; age <= rz_min(taken.count, RZ_COUNT(taken.values)); age++) {
    const struct taken_value *value = &taken.values[(taken.count - age) % RZ_COUNT(taken.values)];
    int score = 2 * (value->frame == frame) + (value->is_whole && age <= 3);
    if (score > best_score) {
      best = value;
      best_score = score;
    }
    if (score == 3)
      break;
  }
  return best ? best->origin : (struct rz_origin){0};
}

// Gives the mask of the first eight bytes.
RZ_INLINE uint64_t load_unset(const void *frame, uintptr_t begin, size_t size, uintptr_t pc,
                              bool is_bool) {
  rz_uninit_settle(begin, size, pc, is_bool);
  size_t first = rz_uninit_set_prefix(begin, size);
  if (first == size)
    return 0;
  const uint8_t *shadow = rz_uninit_shadow(begin);
  struct rz_origin *origin = note_taken(frame, !first && shadow[size - 1]);
  rz_origin_at(begin + first, origin);
  origin->pc = origin->pc ?: pc;
  uint64_t mask = 0;
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = first; i < rz_min(size, sizeof mask); i++)
    mask |= (uint64_t)(shadow[i] ? 0xff : 0) << 8 * i;
  return mask;
}

// A bit for each byte of a mask.
RZ_INLINE unsigned bytes_of(uint64_t mask) {
  return (mask & 0x0101010101010101U) * 0x0102040810204080U >> 56;
}

RZ_INLINE bool loads_what_is_used(const uint64_t *operands, struct rz_how how, uintptr_t pc) {
  unsigned used = how.details[1];
  unsigned flags = how.details[2];
  uint64_t mask = load_unset(operands, rz_uninit_address_of(*operands), how.details[0], pc,
                             flags & RZ_UNINIT_IS_BOOL);
  unsigned unset = bytes_of(mask) & used;
  // Any part of an address will do.
  return flags & RZ_UNINIT_NEEDS_ALL && flags % RZ_UNINIT_NEEDS_ALL != RZ_USE_ADDRESS
             ? unset == used
             : unset != 0;
}

// A byte with any bit that is set counts as written, so a bit-field never taints its neighbours.
RZ_INLINE void store_unset(const void *frame, uintptr_t begin, size_t size, uint64_t known) {
  uint8_t *shadow = rz_uninit_shadow(begin);
  bool is_computed = false;
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t i = 0; i < size; i++) {
    uint8_t byte = ((const uint8_t *)begin)[i];
    shadow[i] = shadow[i] == 0xff ? byte ^ RZ_UNINIT_KEY : 0;
    is_computed |= shadow[i] && (size < RZ_CONVINCING_BYTES || !rz_is_pattern_byte(byte));
  }
  if (is_computed) {
    struct rz_origin origin = likeliest_origin(known, frame);
    rz_origin_note_stored(begin, size, &origin);
  }
}

// Whether the unset bits can change the result. The predicates have LLVM's numbers.
RZ_INLINE bool is_open(const uint64_t *operands, unsigned bits, unsigned predicate) {
  enum { NE = 33, UGT, UGE, ULT, ULE, SGT };
  uint64_t used = UINT64_MAX >> (64 - bits);
  uint64_t sign = predicate >= SGT ? (uint64_t)1 << (bits - 1) : 0;
  uint64_t a = (operands[0] ^ sign) & used;
  uint64_t b = (operands[1] ^ sign) & used;
  uint64_t a_mask = operands[2] & used;
  uint64_t b_mask = operands[3] & used;
  if (predicate <= NE)
    return (a_mask | b_mask) && !((a ^ b) & ~(a_mask | b_mask));
  predicate -= sign ? SGT - UGT : 0;
  if (predicate == UGT || predicate == ULE)
    return ((a & ~a_mask) > (b | b_mask)) != ((a | a_mask) > (b & ~b_mask));
  return ((a & ~a_mask) < (b | b_mask)) != ((a | a_mask) < (b & ~b_mask));
}

// A callee, or a return address, for which masks are waiting. Checked code tests it for 0.
RZ_EXPORT RZ_THREAD_LOCAL uintptr_t __redzone_uninit_addressee;
static RZ_THREAD_LOCAL struct {
  uint32_t present; // a bit for each mask
  bool is_claimed;  // the first field of a result has been taken
  uint64_t masks[RZ_UNINIT_ARGUMENTS];
  struct rz_origin origin;
} in_transit;

RZ_INLINE void send_mask(const uint64_t *operands, uintptr_t addressee, unsigned index) {
  if (__redzone_uninit_addressee != addressee || in_transit.present >> index)
    in_transit.present = 0;
  if (!in_transit.present)
    in_transit.origin = likeliest_origin(operands[2], operands);
  in_transit.present |= 1U << index;
  in_transit.masks[index] = operands[0];
  in_transit.is_claimed = false;
  __redzone_uninit_addressee = addressee;
}

RZ_INLINE uint64_t waiting_mask(unsigned index) {
  return in_transit.present >> index & 1 ? in_transit.masks[index] : 0;
}

RZ_INLINE void receive_arguments(const uint64_t *operands, unsigned count) {
  bool is_ours = __redzone_uninit_addressee == operands[1];
  volatile uint64_t *masks = (uint64_t *)operands[0];
  for (unsigned i = 0; i < count; i++)
    masks[i] = is_ours ? waiting_mask(i) : 0;
  if (is_ours)
    *note_taken(operands, true) = in_transit.origin;
  __redzone_uninit_addressee = 0;
}

RZ_INLINE uint64_t receive_result(const uint64_t *operands, unsigned field, bool is_last) {
  if (!field)
    in_transit.is_claimed = __redzone_uninit_addressee == operands[0];
  if (is_last || !in_transit.is_claimed)
    __redzone_uninit_addressee = 0;
  if (!in_transit.is_claimed || !waiting_mask(field))
    return 0;
  *note_taken(operands, true) = in_transit.origin;
  return waiting_mask(field);
}

// UBSan's signature may stand between the mark and the function, or the mark in the page before.
RZ_INLINE bool is_marked_further_off(uintptr_t callee) {
  enum { DISTANCE = RZ_OWN_CODE_MARK_SIZE + RZ_SIGNATURE_ROOM + 8 };
  return callee % RZ_PAGE >= DISTANCE &&
         (uint32_t)rz_word_at((const void *)(callee - DISTANCE)) == (uint32_t)RZ_OWN_CODE_MARK;
}

__attribute__((used)) RZ_PRESERVE_ALL bool rz_errand_run(uint64_t *operands, struct rz_how how,
                                                         uintptr_t pc) {
  const uint8_t *details = how.details;
  switch (how.errand) {
  case RZ_ERRAND_LOAD:
    *operands = load_unset(operands, rz_uninit_address_of(*operands), details[0], pc, details[1]);
    return false;
  case RZ_ERRAND_LOAD_TO_USE:
    return loads_what_is_used(operands, how, pc);
  case RZ_ERRAND_POINTER:
    if (rz_is_unset_pointer(*operands))
      *note_taken(operands, true) = rz_origin_of_pointer(*operands);
    *operands = -(uint64_t)rz_is_unset_pointer(*operands);
    return false;
  case RZ_ERRAND_USE_POINTER:
    return rz_is_unset_pointer(*operands);
  case RZ_ERRAND_SETTLE:
    load_unset(operands, rz_uninit_address_of(*operands), operands[1], pc, false);
    return false;
  case RZ_ERRAND_STORE:
    store_unset(operands, rz_uninit_address_of(*operands), operands[1], operands[2]);
    return false;
  case RZ_ERRAND_COMPARE:
    *operands = is_open(operands, details[0], details[1]);
    return false;
  case RZ_ERRAND_BRANCH:
    return is_open(operands, details[0], details[1]);
  case RZ_ERRAND_PASS:
    send_mask(operands, operands[1], details[0]);
    return false;
  case RZ_ERRAND_RECEIVE:
    receive_arguments(operands, details[0]);
    return false;
  case RZ_ERRAND_RETURN:
    send_mask(operands, *(const uintptr_t *)operands[1], details[0]);
    return false;
  case RZ_ERRAND_RESULT:
    *operands = receive_result(operands, details[0], details[1]);
    return false;
  case RZ_ERRAND_EXPOSE:
    for (int i = 0; i < RZ_UNINIT_EXPOSED_AT_ONCE && !is_marked_further_off(*operands); i++)
      if (operands[i + 1])
        rz_uninit_expose(operands[i + 1], details[i]);
    return false;
  default:
    return true;
  }
}

__attribute__((used)) void rz_errand_report(uint64_t *operands, struct rz_how how, uintptr_t pc) {
  const char *via = (const char *)operands[1];
  switch (how.errand) {
  case RZ_ERRAND_BRANCH:
    rz_uninit_report_value(RZ_USE_BRANCH, NULL, likeliest_origin(operands[4], operands));
    break;
  case RZ_ERRAND_LOAD_TO_USE:
    rz_uninit_report_value(how.details[2] % RZ_UNINIT_NEEDS_ALL, via, latest_origin());
    break;
  case RZ_ERRAND_USE_POINTER:
    rz_uninit_report_value(how.details[0], via, rz_origin_of_pointer(*operands));
    break;
  case RZ_ERRAND_MEMCMP: {
    size_t size =
        rz_bytes_compared((const char *)operands[0], (const char *)operands[1], operands[2]);
    for (int side = 0; side < 2; side++)
      rz_uninit_check_bytes((const char *)operands[3], operands[side], size);
    break;
  }
  default:
    rz_uninit_report_value(how.details[0], via, likeliest_origin(operands[0], operands));
  }
}
