// Searches the heap for leaks.
//
// A leak is a live block that no chain of pointers leads to from the roots.
#pragma once

#include "heap/scan.h"

// Report the leaks, one record for each allocation stack. True if there were any.
bool rz_leaks_report(const struct rz_stack_top *top, bool is_exiting);
