// The fork handlers. They take and release all of our locks, so that the child finds none held.
#pragma once

void rz_before_fork(void);
void rz_after_fork(void);
void rz_after_fork_in_child(void);

// The last of the child's steps: it has only this thread.
void rz_become_child(void);
