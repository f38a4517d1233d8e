// Running the program again, to get the kernel's usual layout of the address space.
#pragma once

// For before any of the program's code has run. Returns only if a restart cannot help.
void rz_restart_in_usual_layout(void);

// Give a restarted program the stack limit that it was started with. Does nothing in any other.
void rz_restart_finish(void);
