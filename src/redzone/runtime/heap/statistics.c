// Counts the heap's blocks, in all and by their allocation stacks.
#include "heap/statistics.h"

#include "findings/finding.h"
#include "findings/output.h"
#include "findings/plain.h"
#include "findings/symbols.h"
#include "heap/block.h"
#include "heap/scan.h"

// A hash table by trace. The traces that find it full are counted under the empty one.
enum { TALLIES = 1 << 18, TALLY_PROBES = 64 };
struct tally {
  rz_trace_id trace;
  size_t blocks, bytes;
};

static void add_to_tally(struct tally *tallies, struct rz_block block) {
  rz_trace_id trace = block.header->allocated;
  struct tally *tally = &tallies[TALLIES];
  for (size_t probe = 0; probe < TALLY_PROBES && tally == &tallies[TALLIES]; probe++) {
    struct tally *tried = &tallies[(trace + probe * probe) % TALLIES];
    if (!tried->blocks || tried->trace == trace)
      (tally = tried)->trace = trace;
  }
  tally->blocks++;
  tally->bytes += block.size;
}

static void count_span(struct rz_heap_totals *totals, struct rz_span *span, struct tally *tallies) {
  size_t span_size = span->units * RZ_UNIT;
  size_t slot_size = span->class == RZ_CLASS_LARGE ? span_size : rz_classes[span->class].slot_size;
  totals->available_bytes -= span_size;
  totals->decommitted_bytes += span->decommitted_at ? span_size : 0;
  for (size_t i = 0; i < rz_span_slots(span); i++) {
    uint8_t state = rz_span_states(span)[i];
    if (state != RZ_SLOT_LIVE) {
      *(state == RZ_SLOT_AVAILABLE ? &totals->available_bytes : &totals->quarantined_bytes) +=
          slot_size;
      continue;
    }
    totals->live_blocks++;
    totals->live_bytes += rz_span_block(span, i).size;
    if (tallies)
      add_to_tally(tallies, rz_span_block(span, i));
  }
}

static struct rz_heap_totals count_heap(struct tally *tallies) {
  struct rz_heap_totals totals = {0};
  rz_lock(&rz_scan_lock);
  for (struct rz_span *span = rz_span_next(NULL); span; span = rz_span_next(span))
    count_span(&totals, span, tallies);
  totals.extent = rz_units_used * RZ_UNIT;
  totals.available_bytes += totals.extent;
  rz_unlock(&rz_scan_lock);
  return totals;
}

struct rz_heap_totals rz_heap_totals(void) { return count_heap(NULL); }

void rz_heap_print_totals(void) {
  RZ_INQUIRY;
  struct rz_heap_totals totals = rz_heap_totals();
  rz_output_begin(rz_report_fd, false);
  rz_output("Stats: %lu bytes live in %lu blocks, %lu quarantined, %lu available\n",
            totals.live_bytes, totals.live_blocks, totals.quarantined_bytes,
            totals.available_bytes);
  rz_output("Stats: %lu bytes of addresses, %lu decommitted\n", totals.extent,
            totals.decommitted_bytes);
  rz_output_flush();
}

static struct tally *largest_tally(struct tally *tallies) {
  struct tally *largest = tallies;
  for (struct tally *each = tallies; each <= &tallies[TALLIES]; each++)
    largest = each->bytes > largest->bytes ? each : largest;
  return largest;
}

void rz_heap_print_profile(size_t percent, size_t most_stacks) {
  static struct tally *tallies;
  RZ_INQUIRY;
  size_t size = (TALLIES + 1) * sizeof *tallies;
  if (!tallies)
    tallies = rz_private_memory(size);
  struct rz_heap_totals totals = count_heap(tallies);
  rz_output_begin(rz_report_fd, false);
  rz_output("Live Heap Allocations: %lu bytes in %lu chunks\n", totals.live_bytes,
            totals.live_blocks);
  size_t shown = 0;
  for (struct tally *tally; most_stacks-- && shown < totals.live_bytes &&
                            shown * 100 <= totals.live_bytes * percent &&
                            (tally = largest_tally(tallies))->bytes;) {
    rz_output("%lu byte(s) (%lu%s) in %lu allocation(s)\n", tally->bytes,
              tally->bytes * 100 / totals.live_bytes, "%", tally->blocks);
    rz_record_open(NULL, '{');
    rz_record_trace("stack", rz_trace_get(tally->trace));
    rz_plain_stack(rz_record_close('}'), "stack");
    shown += tally->bytes;
    tally->bytes = 0;
  }
  rz_output_flush();
  rz_zero((uintptr_t)tallies, size);
}
