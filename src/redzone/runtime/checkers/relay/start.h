// The little that must be set up beside clang's runtime.
#pragma once

#include "base/base.h"

// Whether clang's reports go through our reporter, or out as they are.
extern bool rz_is_relaying;

// Whether its reports are printed as they are, less what is suppressed.
extern bool rz_keeps_clangs_wording;
