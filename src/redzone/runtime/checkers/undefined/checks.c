// Says which of UBSan's checks has failed. Several share one handler, and differ in its operands.
#include "checkers/undefined/failure.h"
#include "findings/text.h"

// The element at `index` of the record's list, or null.
static const struct rz_field *ub_element(const struct rz_field *record, const char *key,
                                         size_t index) {
  const struct rz_field *list = rz_field(record, key);
  const struct rz_field *element = list ? list->first : NULL;
  for (; element && index; index--)
    element = element->next;
  return element;
}

static uint64_t ub_number(const struct rz_field *record, size_t index) {
  return ub_element(record, "numbers", index)->number;
}

// Saturated, so a negative value is a large one.
static uint64_t ub_magnitude(const struct rz_field *operand) {
  uint64_t bits = rz_field_number(operand, "bits");
  uint64_t low = rz_field_number(operand, "low");
  if (rz_field_number(operand, "high"))
    return UINT64_MAX;
  return bits < 64 ? low % ((uint64_t)1 << bits) : low;
}

static const char *check_of_pointer(const struct rz_field *record) {
  enum { NONNULL_BINDING = 10 };
  if (!ub_number(record, 0))
    return ub_number(record, 2) == NONNULL_BINDING ? "nullability-assign" : "null";
  return ub_number(record, 0) % ub_number(record, 1) ? "alignment" : "object-size";
}

static const char *check_of_conversion(const struct rz_field *record) {
  enum { UNSIGNED_TRUNCATION = 1, SIGN_CHANGE = 3 };
  if (ub_number(record, 0) == UNSIGNED_TRUNCATION)
    return "implicit-unsigned-integer-truncation";
  return ub_number(record, 0) == SIGN_CHANGE ? "implicit-integer-sign-change"
                                             : "implicit-signed-integer-truncation";
}

static const char *check_of_operation(const struct rz_field *record, const char *handler) {
  const struct rz_field *left = ub_element(record, "operands", 0);
  const struct rz_field *right = ub_element(record, "operands", 1);
  if (rz_text_equals(handler, "load_invalid_value")) {
    const char *type = rz_field_text(left, "type");
    return (rz_text_find(type, "'bool'") || rz_text_find(type, "'_Bool'")) ? "bool" : "enum";
  }
  if (rz_text_equals(handler, "shift_out_of_bounds"))
    return ub_magnitude(right) < rz_field_number(left, "bits") ? "shift-base" : "shift-exponent";
  if (rz_text_equals(handler, "divrem_overflow") && rz_field_number(right, "kind") == RZ_UB_FLOAT)
    return "float-divide-by-zero";
  if (rz_text_equals(handler, "divrem_overflow") && !ub_magnitude(right))
    return "integer-divide-by-zero";
  return rz_field_number(left, "signed") ? "signed-integer-overflow" : "unsigned-integer-overflow";
}

const char *rz_ub_check_in(const struct rz_field *record) {
  static const char *const checks[][2] = {
      {"alignment_assumption", "alignment"},
      {"builtin_unreachable", "unreachable"},
      {"dynamic_type_cache_miss", "vptr"},
      {"float_cast_overflow", "float-cast-overflow"},
      {"function_type_mismatch", "function"},
      {"invalid_builtin", "invalid-builtin-use"},
      {"local_out_of_bounds", "local-bounds"},
      {"missing_return", "return"},
      {"nonnull_arg", "nonnull-attribute"},
      {"nonnull_return_v1", "returns-nonnull-attribute"},
      {"nullability_arg", "nullability-arg"},
      {"nullability_return_v1", "nullability-return"},
      {"out_of_bounds", "bounds"},
      {"pointer_overflow", "pointer-overflow"},
      {"vla_bound_not_positive", "vla-bound"},
  };
  const char *handler = rz_field_text(record, "handler");
  for (size_t i = 0; i < RZ_COUNT(checks); i++)
    if (rz_text_equals(handler, checks[i][0]))
      return checks[i][1];
  if (rz_text_equals(handler, "type_mismatch_v1"))
    return check_of_pointer(record);
  if (rz_text_equals(handler, "implicit_conversion"))
    return check_of_conversion(record);
  return check_of_operation(record, handler);
}

bool rz_ub_may_be_sign_change(const struct rz_field *record) {
  enum { TRUNCATION_OR_SIGN_CHANGE = 4 };
  return rz_text_equals(rz_field_text(record, "handler"), "implicit_conversion") &&
         ub_number(record, 0) == TRUNCATION_OR_SIGN_CHANGE;
}
