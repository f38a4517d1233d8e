// The effects on the table of descriptors. A negative number, such as AT_FDCWD, is none.
#pragma once

#include "events.h"

// Each parameter of type Fd has this effect.
#define USES_DESCRIPTOR(fd) ((fd) >= 0 ? rz_on_descriptor_used(via, fd) : (void)0)

#define OPENED(fd) ((fd) >= 0 ? rz_on_descriptor_opened(via, fd) : (void)0)
#define REPLACED(fd) ((fd) >= 0 ? rz_on_descriptor_replaced(via, fd) : (void)0)
#define CLOSES(fd) ((fd) >= 0 ? CLOSES_RANGE(fd, fd) : (void)0)
#define CLOSES_RANGE(first, last) rz_on_descriptors_closing(via, first, last)

#define OPENED_STREAM (result ? OPENED(result->_fileno) : (void)0)
#define CLOSES_STREAM(stream) ((stream) ? CLOSES((stream)->_fileno) : (void)0)
