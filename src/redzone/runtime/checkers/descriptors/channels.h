// Which writes to descriptors a read comes after.
//
// Both ends of a pipe and all openings of a file have one inode, which names their channel. Sockets
// have none in common, and all eventfds have the same. Each of those is a family. A member that we
// have seen made, and whose other end is in this process, has a channel of its own. Any other
// member may be a copy of one, or lead to it through another process, so it is ordered with the
// whole family.
#pragma once

#include "base/base.h"

// Higher numbers are not followed: each use asks the kernel what it is.
enum { RZ_DESCRIPTOR_LIMIT = 1 << 20 };

void rz_channels_init(void);

// The descriptor has been opened by `via`, or has been made to lead elsewhere.
void rz_channel_opened(const char *via, unsigned fd);
void rz_channel_closing(unsigned fd);
