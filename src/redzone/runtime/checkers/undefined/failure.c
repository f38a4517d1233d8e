#include "checkers/undefined/failure.h"

#include "findings/text.h"

// halt_on_error in UBSan's own options concerns only its checks.
static bool has_own_halting;

void undefined_on_option_variables(char **environment) {
  int halts = rz_options.halt_on_error;
  rz_options.halt_on_error = false;
  RZ_TAKE_DEFAULT_OPTIONS(ubsan);
  rz_options_parse_variable(environment, "UBSAN_OPTIONS");
  has_own_halting = rz_options.halt_on_error;
  rz_options.halt_on_error = halts;
}

static bool halts_on_undefined(void) {
  return rz_options.halts_everywhere == RZ_UNSET ? has_own_halting : rz_options.halts_everywhere;
}

#define ALREADY_FAILED UINT32_MAX

bool rz_ub_begin(const char *handler, struct rz_ub_location *location) {
  uint32_t column = location ? atomic_exchange(&location->column, ALREADY_FAILED) : 0;
  uintptr_t pcs[RZ_TRACE_LIMIT];
  if (column == ALREADY_FAILED ||
      !rz_finding_begin_at("undefined-behavior", rz_trace_unwind(pcs), (uintptr_t)location))
    return false;
  rz_record_text("handler", handler);
  if (location && location->file) {
    rz_record_open("place", '[');
    rz_record_open(NULL, '{');
    rz_record_text("file", location->file);
    rz_record_number("line", location->line);
    rz_record_number("column", column);
    rz_record_close('}');
    rz_record_close(']');
  }
  return true;
}

void rz_ub_end(bool is_fatal) {
  const char *check = rz_ub_check_in(rz_record_current());
  if (rz_options.silence_unsigned_overflow && !is_fatal &&
      rz_text_equals(check, "unsigned-integer-overflow")) {
    rz_finding_cancel();
    return;
  }
  rz_record_text("check", check);
  if (rz_ub_may_be_sign_change(rz_record_current()))
    rz_record_text("other_check", "implicit-integer-sign-change");
  rz_finding_end_as(is_fatal || halts_on_undefined() ? RZ_EXIT : RZ_GO_ON);
}

void rz_ub_record_operands(const struct rz_ub_operand *operands, size_t count) {
  rz_record_open("operands", '[');
  for (const struct rz_ub_operand *operand = operands; operand < operands + count; operand++) {
    const struct rz_ub_type *type = operand->type;
    uint64_t bits = type->kind == RZ_UB_FLOAT ? type->info : (uint64_t)1 << (type->info / 2 % 64);
    uint64_t words[2] = {operand->value, 0};
    if (bits > 64)
      __builtin_memcpy_inline(words, (const void *)operand->value, sizeof words);
    rz_record_open(NULL, '{');
    rz_record_text("type", type->name);
    rz_record_number("kind", type->kind);
    rz_record_number("bits", bits);
    rz_record_flag("signed", type->info % 2);
    rz_record_number("low", words[0]);
    rz_record_number("high", words[1]);
    rz_record_close('}');
  }
  rz_record_close(']');
}

void rz_ub_record_numbers(const uintptr_t *numbers, size_t count) {
  rz_record_open("numbers", '[');
  for (size_t i = 0; i < count; i++)
    rz_record_number(NULL, numbers[i]);
  rz_record_close(']');
}
