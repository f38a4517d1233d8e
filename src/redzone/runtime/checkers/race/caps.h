// The limits past which races can be missed. Each is announced once, when it is first reached.
#pragma once

#include "base/base.h"

enum rz_limit { RZ_LIMIT_ENDED_THREADS, RZ_LIMIT_EPOCHS, RZ_LIMIT_ROWS, RZ_LIMIT_SITES };

RZ_PRESERVE_ALL void rz_limit_reached(enum rz_limit limit);
