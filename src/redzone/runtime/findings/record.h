// The facts of a finding, as a tree of named fields with addresses in place of names. Suppressions
// and the plain report read that tree, and json.h writes it for the reporter.
//
// There is one list of records, which belongs to the holder of rz_finding_lock. Keys and texts are
// not copied, so they must last until the list is cleared. A `key` is null in a list.
#pragma once

#include "process/thread.h"

enum { RZ_RECORD_VERSION = 1 };

extern const char *rz_name_of_mode;

struct rz_field {
  enum rz_field_type {
    RZ_FIELD_OBJECT,
    RZ_FIELD_LIST,
    RZ_FIELD_TEXT,
    RZ_FIELD_NUMBER,
    RZ_FIELD_ADDRESS,
    RZ_FIELD_FLAG,
    RZ_FIELD_STACK, // a list of code addresses, each inside its call instruction
    RZ_FIELD_DATA,  // the address of a module's variable
  } type;
  const char *key;
  struct rz_field *parent, *next;
  union {
    struct rz_field *first; // of an object or a list
    const char *text;
    uint64_t number;
    const uintptr_t *calls; // of a stack. The last is 0
  };
};

void rz_record_begin(const char *kind);
const struct rz_field *rz_record_end(void);
void rz_record_withdraw(void); // in place of its end

// The first of those that were written since the last rz_records_clear.
const struct rz_field *rz_records(void);
void rz_records_clear(void);

// These take a null object too. For a missing field they give null, "" and 0.
const struct rz_field *rz_field(const struct rz_field *object, const char *key);
const char *rz_field_text(const struct rz_field *object, const char *key);
uint64_t rz_field_number(const struct rz_field *object, const char *key);

// The record that is being written.
const struct rz_field *rz_record_current(void);

// `bracket` is one of { [ to open, and of } ] to close.
void rz_record_open(const char *key, char bracket);
const struct rz_field *rz_record_close(char bracket);

void rz_record_text(const char *key, const char *text);
void rz_record_number(const char *key, uint64_t number);
void rz_record_address(const char *key, uintptr_t address);
void rz_record_flag(const char *key, bool flag);

// The runtime's own frames are left out.
void rz_record_trace(const char *key, struct rz_trace trace);

// An address of data, in the form of a frame.
void rz_record_place_in_module(const char *key, uintptr_t address);

// The thread's number and name, and where it was started.
void rz_record_thread(const char *key, rz_thread_id id);
