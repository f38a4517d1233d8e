// Writes raw records: one JSON object a line, with addresses where the reporter will put names.
// There is one buffer, which belongs to the holder of rz_finding_lock.
// A `key` is null for an element of a list.
#pragma once

#include "process/thread.h"

enum { RZ_RECORD_VERSION = 1 };

extern const char *rz_name_of_mode;

void rz_record_begin(const char *kind);
void rz_record_line(void); // an object that is no record
void rz_record_end(void);

// The records written since the last call.
struct rz_range rz_records_take(void);
size_t rz_records_size(void);

// `bracket` is one of { [ to open, and of } ] to close.
void rz_record_open(const char *key, char bracket);
void rz_record_close(char bracket);

void rz_record_text(const char *key, const char *text);
void rz_record_number(const char *key, uint64_t number);
void rz_record_address(const char *key, uintptr_t address);
void rz_record_flag(const char *key, bool flag);

// Each frame as a module, its build id and an offset. The runtime's own frames are left out.
void rz_record_trace(const char *key, struct rz_trace trace);

// An address of data, in the form of a frame.
void rz_record_place_in_module(const char *key, uintptr_t address);

// The thread's number, and where it was started.
void rz_record_thread(const char *key, rz_thread_id id);
