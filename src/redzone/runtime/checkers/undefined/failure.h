// Records a failed UBSan check. clang emits the checks and the data that describe them, and
// report/undefined.py finds the words.
#pragma once

#include "findings/finding.h"

struct rz_ub_location {
  const char *file;
  uint32_t line;
  _Atomic uint32_t column;
};

enum { RZ_UB_FLOAT = 1 };

struct rz_ub_type {
  uint16_t kind; // RZ_UB_FLOAT, or 0 for an integer
  uint16_t info; // its bits, or for an integer twice their logarithm, plus 1 if it has a sign
  char name[];
};

// How the data of most checks starts. Some have only the first type, and some have none.
struct rz_ub_data {
  struct rz_ub_location location;
  const struct rz_ub_type *type, *second_type;
};

// Start a finding. False if this check has failed before.
bool rz_ub_begin(const char *handler, struct rz_ub_location *location);
void rz_ub_end(bool is_fatal);

// The check's name, as -fsanitize= and suppression files spell it.
const char *rz_ub_check_in(const struct rz_field *record);

// Clang makes one check of a signed truncation and a change of sign, where both are asked for.
bool rz_ub_may_be_sign_change(const struct rz_field *record);

// A value wider than a word is passed by its address.
struct rz_ub_operand {
  const struct rz_ub_type *type;
  uintptr_t value;
};

#define RZ_UB_LIST(function, type, ...) \
  function((const type[]){__VA_ARGS__}, RZ_COUNT(((const type[]){__VA_ARGS__})))
#define RZ_UB_OPERANDS(...) RZ_UB_LIST(rz_ub_record_operands, struct rz_ub_operand, __VA_ARGS__)
#define RZ_UB_NUMBERS(...) RZ_UB_LIST(rz_ub_record_numbers, uintptr_t, __VA_ARGS__)
void rz_ub_record_operands(const struct rz_ub_operand *operands, size_t count);
void rz_ub_record_numbers(const uintptr_t *numbers, size_t count);
