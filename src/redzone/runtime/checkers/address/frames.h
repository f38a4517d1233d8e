// Frames for locals, which catch their overflow and their use after return.
//
// Locals whose address escapes live in frames with red zones. A frame normally comes from one of
// the thread's rings, off the stack, where it stays poisoned after its function has returned.
// Checked code takes the next slot of a ring inline, and calls the runtime only if that is in use.
//
// Each function also keeps room for its frame on the real stack, which is used when the ring is
// full, the frame is too large, or detect_stack_use_after_return is off. VLAs are always there.
#pragma once

#include "checkers/address/notes.h"
#include "checkers/address/thread.h"
#include "process/thread.h"

// The start of a frame's first red zone.
struct rz_frame {
  struct rz_frame *room; // its room on the real stack. Null in a slot that is free
  const struct rz_frame_note *note;
  struct rz_frame *slot; // in the room, the frame that it stands for
  size_t dynamic_size;   // of the one variable in a VLA's frame
};
_Static_assert(sizeof(struct rz_frame) == RZ_FRAME_HEADER &&
                   offsetof(struct rz_frame, note) == RZ_FRAME_NOTE_OFFSET &&
                   offsetof(struct rz_frame, slot) == RZ_FRAME_SLOT_OFFSET,
               "checked code fills it in");

void rz_frames_thread_end(struct rz_thread *thread);
void rz_frames_scan(struct rz_thread *thread, struct rz_scanner *scanner);

// The slot of the thread's rings that holds `address`, or an empty range at 0.
struct rz_range rz_frames_slot_at(const struct rz_thread *thread, uintptr_t address);

// The local nearest to `address` in a live frame, or an empty range at 0. It is quick, and looks
// only at the latest of this thread's frames on the real stack.
struct rz_cached_variable rz_frames_variable_near(uintptr_t address);

// Add the local nearest to `address` to the current record. False if no frame holds the address.
bool rz_frames_describe(uintptr_t address);

bool rz_areas_push(struct rz_areas *areas, struct rz_range range);
