// Buffered writing of reports and records. There is one buffer, which belongs to whoever may write
// records. A record goes out in one write, so processes can share a log.
#pragma once

#include "base/base.h"

// A socket whose reader has gone raises no SIGPIPE.
void rz_output_begin(int fd, bool is_socket);

// Instead, gather a string of up to 1 MiB. It lasts until the next output begins.
void rz_output_begin_text(void);
const char *rz_output_text(void);

// False if a write has failed since rz_output_begin.
bool rz_output_flush(void);

void rz_output_bytes(const char *bytes, size_t size);

// It knows %s, %lu, %ld and %lx, and a width that pads with zeros. In a %s, control characters
// become question marks, so that no name can drive the terminal.
void rz_output(const char *format, ...) __attribute__((format(printf, 1, 2)));
