// Chooses a sweep's inner loop on AArch64, which has only the plain one.
#include "heap/filter.h"

rz_filter *rz_filter_choose(void) { return rz_filter_plain; }
