#include "checkers/race/annotations.h"

#include "base/options.h"
#include "base/real.h"
#include "checkers/race/thread_state.h"
#include "findings/text.h"

#include <stdlib.h>

RZ_EXPORT void __tsan_acquire(void *address) { rz_acquire((rz_key)address); }
RZ_EXPORT void __tsan_release(void *address) { rz_release((rz_key)address); }

// These are weak, since some libraries bring their own. They ignore their arguments.
#define WITHOUT_EFFECT(name) \
  RZ_REPLACE(long, name, void) { return 0; }

WITHOUT_EFFECT(__tsan_init)
WITHOUT_EFFECT(__tsan_flush_memory)
WITHOUT_EFFECT(AnnotateCondVarSignal)
WITHOUT_EFFECT(AnnotateCondVarSignalAll)
WITHOUT_EFFECT(AnnotateCondVarWait)
WITHOUT_EFFECT(AnnotateEnableRaceDetection)
WITHOUT_EFFECT(AnnotateMemoryIsInitialized)
WITHOUT_EFFECT(AnnotateMemoryIsUninitialized)
WITHOUT_EFFECT(AnnotateExpectRace)
WITHOUT_EFFECT(AnnotateFlushExpectedRaces)
WITHOUT_EFFECT(AnnotateFlushState)
WITHOUT_EFFECT(AnnotateMutexIsNotPHB)
WITHOUT_EFFECT(AnnotateMutexIsUsedAsCondVar)
WITHOUT_EFFECT(AnnotateNoOp)
WITHOUT_EFFECT(AnnotatePCQCreate)
WITHOUT_EFFECT(AnnotatePCQDestroy)
WITHOUT_EFFECT(AnnotatePCQGet)
WITHOUT_EFFECT(AnnotatePCQPut)
WITHOUT_EFFECT(AnnotatePublishMemoryRange)
WITHOUT_EFFECT(AnnotateUnpublishMemoryRange)
WITHOUT_EFFECT(AnnotateTraceMemory)

#define ORDERING(name, how) \
  RZ_ANNOTATION(name, rz_key key) { \
    if (rz_options.enable_annotations) \
      how(key); \
  }

ORDERING(AnnotateHappensBefore, rz_release)
ORDERING(AnnotateHappensAfter, rz_acquire)
ORDERING(WTFAnnotateHappensBefore, rz_release)
ORDERING(WTFAnnotateHappensAfter, rz_acquire)

RZ_ANNOTATION(AnnotateThreadName, const char *name) {
  if (rz_thread_current() && name)
    rz_thread_set_name(rz_self->id, name);
}
RZ_ANNOTATION(AnnotateNewMemory, uintptr_t begin, size_t size) {
  rz_on_memory_reset((struct rz_range){begin, begin + size});
}

static struct benign_range {
  struct rz_range range;
  struct benign_range *next;
} *_Atomic benign_ranges;

bool rz_is_benign(uintptr_t address) {
  for (const struct benign_range *benign = benign_ranges; benign; benign = benign->next)
    if (rz_range_has(benign->range, address))
      return true;
  return false;
}

static void declare_benign(uintptr_t begin, size_t size) {
  if (!size || !rz_options.enable_annotations ||
      (rz_is_benign(begin) && rz_is_benign(begin + size - 1)))
    return;
  struct benign_range *benign = malloc(sizeof *benign);
  if (!benign)
    return;
  *benign = (struct benign_range){{begin, begin + size}, NULL};
  while (!atomic_compare_exchange_weak(&benign_ranges, &benign->next, benign)) {
  }
}

RZ_ANNOTATION(AnnotateBenignRace, uintptr_t address) { declare_benign(address, 1); }
RZ_ANNOTATION(AnnotateBenignRaceSized, uintptr_t begin, size_t size) {
  declare_benign(begin, size);
}
RZ_ANNOTATION(WTFAnnotateBenignRaceSized, uintptr_t begin, size_t size) {
  declare_benign(begin, size);
}

// Older annotation libraries ask these, to lengthen their timeouts or to choose their annotations.
RZ_REPLACE(int, RunningOnValgrind, void) { return rz_options.running_on_valgrind; }
RZ_REPLACE(double, ValgrindSlowdown, void) { return 10; }
RZ_REPLACE(const char *, ThreadSanitizerQuery, const char *question) {
  return rz_text_equals(question, "pure_happens_before") ? "1" : "0";
}
