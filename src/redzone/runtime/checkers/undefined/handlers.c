// The functions that UBSan's checks call when they fail. Each row says what to record.
#include "checkers/undefined/failure.h"

struct pointer_data {
  struct rz_ub_location location;
  const struct rz_ub_type *type;
  uint8_t alignment_log, use;
};

struct conversion_data {
  struct rz_ub_data common;
  uint8_t kind;
};

struct builtin_data {
  struct rz_ub_location location;
  uint8_t kind;
};

struct argument_data {
  struct rz_ub_location location, attribute;
  int position;
};

// clang-format off
#define REPORT(name, where, is_fatal, ...) \
  if (rz_ub_begin(#name, (struct rz_ub_location *)(where))) { \
    __VA_ARGS__; \
    rz_ub_end(is_fatal); \
  }

// No code follows such a call, so the program ends even if the finding is suppressed.
#define FATAL(name, suffix, parameters, where, ...) \
  RZ_EXPORT _Noreturn void __ubsan_handle_##name##suffix parameters { \
    REPORT(name, where, true, __VA_ARGS__) \
    rz_findings_flush(); \
    rz_lock(&rz_finding_lock); /* another thread may be reporting this very check */ \
    rz_exit(rz_failure_status()); \
  }

#define HANDLER_AT(name, parameters, where, ...) \
  RZ_EXPORT void __ubsan_handle_##name parameters { REPORT(name, where, false, __VA_ARGS__) } \
  FATAL(name, _abort, parameters, where, __VA_ARGS__)

#define HANDLER(name, type, parameters, ...) \
  HANDLER_AT(name, (struct type * data RZ_UNPACK parameters), data, __VA_ARGS__)

#define TYPE(type) rz_record_text("type", (type)->name)
#define UNARY(name) \
  HANDLER(name, rz_ub_data, (, uintptr_t value), RZ_UB_OPERANDS({data->type, value}))
#define BINARY(name) \
  HANDLER(name, rz_ub_data, (, uintptr_t left, uintptr_t right), \
          RZ_UB_OPERANDS({data->type, left}, {data->type, right}))

BINARY(add_overflow)
BINARY(sub_overflow)
BINARY(mul_overflow)
BINARY(divrem_overflow)
UNARY(negate_overflow)
UNARY(vla_bound_not_positive)
UNARY(load_invalid_value)
HANDLER(shift_out_of_bounds, rz_ub_data, (, uintptr_t base, uintptr_t exponent),
        RZ_UB_OPERANDS({data->type, base}, {data->second_type, exponent}))
HANDLER(out_of_bounds, rz_ub_data, (, uintptr_t index),
        TYPE(data->type), RZ_UB_OPERANDS({data->second_type, index}))
HANDLER(float_cast_overflow, rz_ub_data, (, uintptr_t value),
        TYPE(data->second_type), RZ_UB_OPERANDS({data->type, value}))
HANDLER(implicit_conversion, conversion_data, (, uintptr_t from, uintptr_t to),
        RZ_UB_NUMBERS(data->kind),
        RZ_UB_OPERANDS({data->common.type, from}, {data->common.second_type, to}))
HANDLER(type_mismatch_v1, pointer_data, (, uintptr_t pointer),
        TYPE(data->type), RZ_UB_NUMBERS(pointer, (uintptr_t)1 << data->alignment_log, data->use))
HANDLER(alignment_assumption, rz_ub_data, (, uintptr_t pointer, uintptr_t unit, uintptr_t offset),
        RZ_UB_NUMBERS(pointer - offset, unit))
HANDLER(pointer_overflow, rz_ub_data, (, uintptr_t base, uintptr_t result),
        RZ_UB_NUMBERS(base, result))
HANDLER(function_type_mismatch, rz_ub_data, (), TYPE(data->type))
HANDLER(invalid_builtin, builtin_data, (), RZ_UB_NUMBERS(data->kind))
HANDLER(nonnull_arg, argument_data, (), RZ_UB_NUMBERS(data->position))
HANDLER(nullability_arg, argument_data, (), RZ_UB_NUMBERS(data->position))
HANDLER_AT(nonnull_return_v1, (void *attribute, void *location), location, (void)attribute)
HANDLER_AT(nullability_return_v1, (void *attribute, void *location), location, (void)attribute)
HANDLER_AT(local_out_of_bounds, (void), NULL)
FATAL(builtin_unreachable, , (void *location), location)
FATAL(missing_return, , (void *location), location)
// clang-format on
