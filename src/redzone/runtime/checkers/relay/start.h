// The little that must be set up beside clang's runtime.
#pragma once

#include "base/base.h"

// Whether clang's reports go through our reporter, or out as they are.
extern bool rz_is_relaying;
