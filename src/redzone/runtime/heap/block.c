#include "heap/block.h"

#include "findings/record.h"

struct rz_block rz_span_block(struct rz_span *span, size_t index) {
  if (span->class != RZ_CLASS_LARGE)
    return rz_small_block(span - rz_spans, &rz_classes[span->class], index,
                          RZ_LOAD(span->moved_headers));
  return (struct rz_block){span->block.begin, span->block.end - span->block.begin,
                           rz_span_range(span), &span->header, rz_span_states(span)};
}

struct rz_block rz_block_at(uintptr_t address) {
  struct rz_span *span = rz_span_at(address);
  return span ? rz_span_block(span, rz_span_slot_at(span, address)) : (struct rz_block){0};
}

// Lower is likelier: a block that holds the address, then a live one, then the nearer one.
static size_t unlikeliness(struct rz_block block, uintptr_t address) {
  // An available slot still describes its last block, until the span is put to another use.
  if (!block.state || (*block.state == RZ_SLOT_AVAILABLE && !rz_ask_may_be_freed(block.begin)))
    return SIZE_MAX;
  size_t distance = rz_range_distance(rz_block_range(block), address);
  return distance && *block.state != RZ_SLOT_LIVE ? distance + RZ_UNIT : distance;
}

struct rz_block rz_block_near(uintptr_t address) {
  struct rz_block best = {0};
  size_t least = SIZE_MAX;
  for (size_t step = 0; step <= RZ_UNIT; step += RZ_SMALLEST_SLOT) {
    struct rz_block sides[] = {rz_block_at(address - step), rz_block_at(address + step)};
    for (size_t i = 0; i < RZ_COUNT(sides); i++) {
      size_t score = unlikeliness(sides[i], address);
      bool is_earlier_tie = score == least && sides[i].begin < best.begin; // overflows are commoner
      if (score != SIZE_MAX && (score < least || is_earlier_tie)) {
        best = sides[i];
        least = score;
      }
    }
  }
  return best;
}

static void record_known_thread(const char *key, uint16_t short_id) {
  if (short_id != UINT16_MAX)
    rz_record_thread(key, short_id);
}

void rz_block_record(struct rz_block block) {
  static const char *const families[] = {"malloc", "operator new", "operator new[]"};
  const struct rz_header *header = block.header;
  bool is_freed = *block.state != RZ_SLOT_LIVE && *block.state != RZ_SLOT_FREEING;
  rz_record_open("region", '{');
  rz_record_text("kind", "heap");
  rz_record_address("begin", block.begin);
  rz_record_number("size", block.size);
  rz_record_text("allocator", families[header->family % RZ_COUNT(families)]);
  if (header->alignment_log)
    rz_record_number("alignment", (uint64_t)1 << (header->alignment_log % 64));
  rz_record_flag("freed", is_freed);
  rz_record_trace("allocation_stack", rz_trace_get(header->allocated));
  record_known_thread("allocation_thread", header->allocating_thread);
  if (is_freed) {
    rz_record_trace("free_stack", rz_trace_get(header->freed));
    record_known_thread("free_thread", header->freeing_thread);
  }
  rz_record_close('}');
}
