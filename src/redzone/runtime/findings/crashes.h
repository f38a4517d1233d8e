// Turns a crash into a finding. A handler that the program installs replaces ours.
#pragma once

void rz_crashes_init(void);
