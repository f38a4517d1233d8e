// The effects of functions that change which frames and modules there are. They announce no event
// themselves, so every mode has them.
#pragma once

#include "process/thread.h"
#include "process/unwind_rules.h"

#define ABANDONS_FRAMES rz_thread_abandon_frames()
#define JUMPS_TO(buffer) rz_thread_long_jump(buffer)
#define SWITCHES_STACKS rz_thread_switch_stacks()
#define UNLOADED rz_unwind_rules_forget()
