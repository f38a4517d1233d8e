// Turns a crash into a finding. A handler that the program installs replaces ours.
#pragma once

#include "core/thread.h"

void rz_signals_init(void);

// A stack for the handler, without which a stack overflow could not be reported.
void rz_signal_stack_install(struct rz_thread *thread);
void rz_signal_stack_remove(struct rz_thread *thread);
