// The life of a finding: record it, have it explained, then stop the program or let it go on.
//
//   if (rz_finding_begin("double-free")) {
//     rz_record_address("address", address);
//     rz_finding_end();
//   }
#pragma once

#include "core/record.h"

extern struct rz_lock rz_finding_lock;

// Called before a finding ends the program.
extern void (*rz_death_callback)(void);

void rz_findings_init(char **environment);
void rz_findings_forked(void);

// Start a record, with this thread and its stack. False if there is nothing to add: the program
// goes on after errors, and this one was already reported here.
bool rz_finding_begin(const char *kind);

// The same, for a stack that the caller has unwound. `detail` tells findings at one place apart.
bool rz_finding_begin_at(const char *kind, struct rz_trace stack, uintptr_t detail);

// Returns only if halt_on_error is off.
void rz_finding_end(void);

// For a finding after which the program cannot go on.
_Noreturn void rz_finding_end_fatally(void);

// Print the caller's stack, which is no finding.
void rz_stack_print(void);

// Whether the program went on after a finding.
bool rz_findings_were_made(void);
