// From fields to JSON. A frame becomes a module, its build id and an offset.
#include "findings/json.h"

#include "findings/images.h"
#include "findings/output.h"

void rz_json_string(const char *text) {
  rz_output("\"");
  for (; *text; text++) {
    uint64_t c = (unsigned char)*text;
    if (c < ' ' || c == '"' || c == '\\' || c == 0x7f)
      rz_output("\\u%04lx", c);
    else
      rz_output_bytes(text, 1);
  }
  rz_output("\"");
}

static void json_frame(uintptr_t address, const struct rz_loaded *module) {
  rz_output("{\"pc\":\"0x%lx\",\"module\":", address);
  rz_json_string(module->path);
  rz_output(",\"offset\":\"0x%lx\",\"build_id\":\"", address - module->bias);
  struct rz_range id = rz_loaded_build_id(module);
  for (uintptr_t at = id.begin; at < id.end; at++)
    rz_output("%02lx", (uint64_t)*(const uint8_t *)at);
  rz_output("\"}");
}

static void json_stack(const uintptr_t *calls) {
  struct rz_loaded module;
  rz_output("[");
  for (const char *separator = ""; *calls; calls++)
    if (rz_loaded_at(*calls, PF_X, &module)) {
      rz_output("%s", separator);
      json_frame(*calls, &module);
      separator = ",";
    }
  rz_output("]");
}

static void json_value(const struct rz_field *field);

static void json_members(const struct rz_field *field) {
  struct rz_loaded module = {0};
  for (const char *separator = ""; field; field = field->next) {
    if (field->type == RZ_FIELD_DATA && !rz_loaded_at(field->number, PF_R, &module))
      continue;
    rz_output("%s", separator);
    separator = ",";
    if (field->key)
      rz_output("\"%s\":", field->key);
    if (field->type == RZ_FIELD_DATA)
      json_frame(field->number, &module);
    else
      json_value(field);
  }
}

static void json_value(const struct rz_field *field) {
  switch (field->type) {
  case RZ_FIELD_OBJECT:
  case RZ_FIELD_LIST:
    rz_output(field->type == RZ_FIELD_OBJECT ? "{" : "[");
    json_members(field->first);
    rz_output(field->type == RZ_FIELD_OBJECT ? "}" : "]");
    break;
  case RZ_FIELD_TEXT:
    rz_json_string(field->text);
    break;
  case RZ_FIELD_NUMBER:
    rz_output("%lu", field->number);
    break;
  case RZ_FIELD_ADDRESS:
  case RZ_FIELD_DATA:
    rz_output("\"0x%lx\"", field->number);
    break;
  case RZ_FIELD_FLAG:
    rz_output(field->number ? "true" : "false");
    break;
  case RZ_FIELD_STACK:
    json_stack(field->calls);
    break;
  }
}

void rz_json_records(const struct rz_field *first) {
  for (const struct rz_field *record = first; record && rz_output_flush(); record = record->next) {
    json_value(record);
    rz_output("\n");
  }
}
