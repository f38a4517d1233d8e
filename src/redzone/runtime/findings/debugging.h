// Pauses for a debugger to attach, and the limit on core files.
#pragma once

// Call first of all, once the options are read.
void rz_debugging_init(void);

// `when` ends the message that announces it.
void rz_sleep_for_debugger(int seconds, const char *when);
