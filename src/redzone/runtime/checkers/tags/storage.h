// How tags are kept, which one of the folders below this one defines. Tag 0 is that of all memory
// without one, such as a block's header, and no pointer to an object has it.
//
//   RZ_TAGS                           how many there are
//   rz_tag_of(pointer), rz_untagged(pointer), rz_with_tag(address, tag)
//   rz_tags_set(address, size, tag)   for an object that starts a granule
//   rz_tag_at(address)                where rz_can_read_tag(address), as in all of the heap
//   RZ_LARGEST_TAGGED                 a larger block gets no tag
#pragma once

#include "base/arch.h"
#include "tags_abi.h"

typedef uint8_t rz_tag;

#if RZ_WITH_TAGS_MTE
#include "checkers/tags/mte/storage.h"
#else
#include "checkers/tags/software/shadow.h"
#endif

// Never 0.
rz_tag rz_random_tag(void);
