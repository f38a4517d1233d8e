// The report that a program prints by itself, where the reporter cannot run. It has clang's
// wording, which CTest and fuzzing services know.
#pragma once

#include "findings/symbols.h"

// Write the records to the output, first as text and then raw. For whoever may write records.
void rz_plain_report(const struct rz_field *first);

// Their text alone, as a string that lasts until the next output begins.
const char *rz_plain_text(const struct rz_field *first);

// Parts of that text.
void rz_plain_position(const struct rz_named_frame *frame);
void rz_plain_stack(const struct rz_field *object, const char *key);
void rz_plain_object(const struct rz_field *record);
void rz_plain_related(const struct rz_field *record);
void rz_plain_thread(const struct rz_field *thread);
void rz_plain_creation(const struct rz_field *object, const char *key);
void rz_plain_summary(const struct rz_field *record, const char *tool);

// The end of the path that strip_path_prefix leaves.
const char *rz_plain_path(const char *path);

const char *rz_clangs_name_for(const char *kind);
