#include "checkers/race/ignoring.h"

#include "base/real.h"
#include "findings/finding.h"

// Where the outermost annotation began that has not ended, and how many there are.
static RZ_THREAD_LOCAL rz_trace_id ignoring_began;
static RZ_THREAD_LOCAL int open_annotations;

RZ_INLINE void begin_ignoring(int kind) {
  if (!rz_options.enable_annotations)
    return;
  rz_ignore_depth += kind;
  if (!open_annotations++ && rz_self)
    ignoring_began = rz_thread_trace(rz_self, __builtin_frame_address(0));
}

static void end_ignoring(int kind) {
  if (!rz_ignores(kind))
    return;
  rz_ignore_depth -= kind;
  open_annotations--;
}

// These are weak, since some libraries bring their own. They ignore their arguments.
#define IGNORING_BETWEEN(begin, end, kind) \
  RZ_REPLACE(void, begin, void) { begin_ignoring(kind); } \
  RZ_REPLACE(void, end, void) { end_ignoring(kind); }

IGNORING_BETWEEN(AnnotateIgnoreReadsBegin, AnnotateIgnoreReadsEnd, RZ_IGNORE_READS)
IGNORING_BETWEEN(AnnotateIgnoreWritesBegin, AnnotateIgnoreWritesEnd, RZ_IGNORE_WRITES)
IGNORING_BETWEEN(AnnotateIgnoreSyncBegin, AnnotateIgnoreSyncEnd, RZ_IGNORE_ORDER)
IGNORING_BETWEEN(__tsan_ignore_thread_begin, __tsan_ignore_thread_end, RZ_IGNORE_ACCESSES)

// A forgotten end has hidden all that the thread did since.
void rz_check_ignoring_ended(void) {
  if (open_annotations <= 0 || !rz_ignore_depth)
    return;
  open_annotations = 0;
  RZ_UNDISTURBED {
    rz_finding_begin_anyway("interface-misuse", rz_trace_get(ignoring_began));
    rz_record_text("message", "a thread ends while it still ignores what it began to ignore here");
    rz_finding_end();
  }
}

void race_on_thread_ending(void) { rz_check_ignoring_ended(); }
