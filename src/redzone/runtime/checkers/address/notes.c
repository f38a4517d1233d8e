#include "checkers/address/notes.h"

#include "findings/record.h"

static void record_linked_text(const char *key, const rz_link *link) {
  if (*link)
    rz_record_text(key, rz_follow(link));
}

void rz_place_record(const char *key, const struct rz_place *place) {
  if (!place)
    return;
  rz_record_open(key, '[');
  for (; place; place = rz_follow(&place->caller)) {
    rz_record_open(NULL, '{');
    record_linked_text("function", &place->function);
    record_linked_text("file", &place->file);
    rz_record_number("line", place->line);
    rz_record_number("column", place->column);
    rz_record_close('}');
  }
  rz_record_close(']');
}

void rz_variable_record(const char *kind, const struct rz_variable *variable,
                        struct rz_range range) {
  rz_record_open("region", '{');
  rz_record_text("kind", kind);
  rz_record_address("begin", range.begin);
  rz_record_number("size", range.end - range.begin);
  record_linked_text("name", &variable->name);
  rz_place_record("declared", rz_follow(&variable->place));
  rz_record_close('}');
}
