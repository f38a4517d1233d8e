// Applies our suppressions to the text of a report by clang's runtime.
#pragma once

#include "base/base.h"

// Cut what is suppressed out of `report`. False if no finding is left.
bool rz_filter_report(char *report);
