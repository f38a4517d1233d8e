// Tells a debugger how to read the heap, which in a core file it must do without our help.
// debugger/heap.py is the other end.
#include "heap/block.h"

#define FIELD(type, field) {#type "." #field, offsetof(struct rz_##type, field)}
#define SIZE(type) {#type, sizeof(struct rz_##type)}
#define PLACE(variable) {#variable, (uintptr_t)&rz_##variable}

RZ_EXPORT const struct {
  char name[24];
  uintptr_t value;
} __redzone_heap_layout[] = {
    {"base", RZ_HEAP_BASE},
    {"size", RZ_HEAP_SIZE},
    {"aliases", RZ_HEAP_ALIASES},
    {"unit_size", RZ_UNIT},
    {"in_use", RZ_SPAN_IN_USE},
    {"available", RZ_SLOT_AVAILABLE},
    {"live", RZ_SLOT_LIVE},
    PLACE(spans),
    PLACE(units),
    PLACE(units_used),
    PLACE(classes),
    PLACE(trace_words),
    SIZE(unit),
    SIZE(span),
    FIELD(span, use),
    FIELD(span, class),
    FIELD(span, units),
    FIELD(span, block),
    FIELD(span, header),
    FIELD(span, moved_headers),
    SIZE(class),
    FIELD(class, slot_size),
    FIELD(class, slots),
    FIELD(class, margin),
    FIELD(class, states),
    FIELD(class, states_per_unit),
    SIZE(header),
    {"", 0},
};
