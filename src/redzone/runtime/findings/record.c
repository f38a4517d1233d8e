// Builds records, and looks their fields up.
#include "findings/record.h"

#include "findings/arena.h"
#include "findings/text.h"

const char *rz_name_of_mode = RZ_CONFIG_NAME;

static struct {
  struct rz_arena arena;
  struct rz_field *first, *latest;
  struct rz_field *open;  // the object or list that takes new fields
  struct rz_field **tail; // where the next is linked
} record_list = {.tail = &record_list.first};

static struct rz_field *add_field(const char *key, enum rz_field_type type, uint64_t value) {
  struct rz_field *field = rz_arena_take(&record_list.arena, sizeof *field);
  field->type = type;
  field->key = key;
  field->parent = record_list.open;
  field->next = NULL;
  field->number = value;
  *record_list.tail = field;
  record_list.tail = &field->next;
  return field;
}

void rz_record_open(const char *key, char bracket) {
  record_list.open = add_field(key, bracket == '{' ? RZ_FIELD_OBJECT : RZ_FIELD_LIST, 0);
  record_list.tail = &record_list.open->first;
}

const struct rz_field *rz_record_close(char bracket) {
  (void)bracket;
  const struct rz_field *closed = record_list.open;
  record_list.tail = &record_list.open->next;
  record_list.open = record_list.open->parent;
  return closed;
}

void rz_record_begin(const char *kind) {
  rz_record_open(NULL, '{');
  record_list.latest = record_list.open;
  rz_record_number("redzone_record", RZ_RECORD_VERSION);
  rz_record_text("mode", rz_name_of_mode);
  rz_record_text("error", kind);
  rz_record_number("pid", RZ_SYSCALL(getpid));
}

const struct rz_field *rz_record_end(void) { return rz_record_close('}'); }

void rz_record_withdraw(void) {
  const struct rz_field *withdrawn = record_list.latest;
  record_list.latest = record_list.open = NULL;
  for (record_list.tail = &record_list.first; *record_list.tail != withdrawn;) {
    record_list.latest = *record_list.tail;
    record_list.tail = &record_list.latest->next;
  }
  *record_list.tail = NULL;
}

const struct rz_field *rz_record_current(void) { return record_list.latest; }
const struct rz_field *rz_records(void) { return record_list.first; }

void rz_records_clear(void) {
  rz_arena_clear(&record_list.arena);
  record_list.first = record_list.latest = record_list.open = NULL;
  record_list.tail = &record_list.first;
}

void rz_record_text(const char *key, const char *text) {
  add_field(key, RZ_FIELD_TEXT, 0)->text = text;
}

void rz_record_number(const char *key, uint64_t number) { add_field(key, RZ_FIELD_NUMBER, number); }
void rz_record_flag(const char *key, bool flag) { add_field(key, RZ_FIELD_FLAG, flag); }

void rz_record_address(const char *key, uintptr_t address) {
  add_field(key, RZ_FIELD_ADDRESS, address);
}

void rz_record_place_in_module(const char *key, uintptr_t address) {
  add_field(key, RZ_FIELD_DATA, address);
}

void rz_record_trace(const char *key, struct rz_trace trace) {
  uintptr_t *calls = rz_arena_take(&record_list.arena, (trace.depth + 1) * sizeof *calls);
  add_field(key, RZ_FIELD_STACK, 0)->calls = calls;
  for (size_t i = 0; i < trace.depth; i++) {
    uintptr_t call = (trace.pcs[i] - 1) % RZ_ADDRESS_LIMIT; // without its signature, if it has one
    if (call && !rz_is_runtime_code(call))
      *calls++ = call;
  }
  *calls = 0;
}

void rz_record_thread(const char *key, rz_thread_id id) {
  rz_record_open(key, '{');
  rz_record_number("id", id);
  if (*rz_thread_name(id))
    rz_record_text("name", rz_thread_name(id));
  rz_record_number("parent", rz_thread_origins[id].parent);
  rz_record_trace("created", rz_trace_get(rz_thread_origins[id].created));
  rz_record_close('}');
}

const struct rz_field *rz_field(const struct rz_field *object, const char *key) {
  const struct rz_field *field = object ? object->first : NULL;
  while (field && !rz_text_equals(field->key, key))
    field = field->next;
  return field;
}

const char *rz_field_text(const struct rz_field *object, const char *key) {
  const struct rz_field *field = rz_field(object, key);
  return field ? field->text : "";
}

uint64_t rz_field_number(const struct rz_field *object, const char *key) {
  const struct rz_field *field = rz_field(object, key);
  return field ? field->number : 0;
}
