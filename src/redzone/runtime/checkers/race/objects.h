// The types that a library has given to its objects, by __tsan_external_register_tag.
#pragma once

#include "base/base.h"

// Add it to the current record, if the object at this very address has one.
void rz_record_external_type(uintptr_t address);
