// The buffer behind output.h, and its few formats.
#include "findings/output.h"

#include "findings/text.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/socket.h>

#define OUTPUT_SIZE RZ_MIB
enum { NO_DESCRIPTOR = INT32_MIN };

static struct {
  char *buffer;
  size_t used;
  int fd;
  bool is_socket, has_failed;
} output_stream;

void rz_output_begin(int fd, bool is_socket) {
  if (!output_stream.buffer)
    output_stream.buffer = rz_private_memory(OUTPUT_SIZE);
  output_stream.fd = fd;
  output_stream.is_socket = is_socket;
  output_stream.has_failed = false;
  output_stream.used = 0;
}

void rz_output_begin_text(void) { rz_output_begin(NO_DESCRIPTOR, false); }

const char *rz_output_text(void) {
  output_stream.buffer[rz_min(output_stream.used, OUTPUT_SIZE - 1)] = 0;
  return output_stream.buffer;
}

bool rz_output_flush(void) {
  if (output_stream.fd == NO_DESCRIPTOR)
    return true;
  for (size_t done = 0; done < output_stream.used && !output_stream.has_failed;) {
    const char *rest = output_stream.buffer + done;
    size_t size = output_stream.used - done;
    long written = output_stream.is_socket
                       ? RZ_SYSCALL(sendto, output_stream.fd, rest, size, MSG_NOSIGNAL)
                       : RZ_SYSCALL(write, output_stream.fd, rest, size);
    if (written > 0)
      done += written;
    else if (written != -EINTR)
      output_stream.has_failed = true;
  }
  output_stream.used = 0;
  return !output_stream.has_failed;
}

static void output_byte(char byte) {
  if (output_stream.used == OUTPUT_SIZE)
    rz_output_flush();
  if (output_stream.used < OUTPUT_SIZE)
    output_stream.buffer[output_stream.used++] = byte;
}

void rz_output_bytes(const char *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    output_byte(bytes[i]);
}

static void output_number(uint64_t number, char conversion, size_t width) {
  char buffer[RZ_DIGITS_SIZE];
  if (conversion == 'd' && (int64_t)number < 0) {
    output_byte('-');
    number = -number;
  }
  const char *digits = rz_digits_of(number, conversion == 'x' ? 16 : 10, buffer);
  for (; width > rz_strlen(digits); width--)
    output_byte('0');
  rz_output_bytes(digits, rz_strlen(digits));
}

void rz_output(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  for (; *format; format++) {
    if (*format != '%') {
      output_byte(*format);
    } else if (*++format == 's') {
      for (const char *c = va_arg(arguments, const char *); *c; c++)
        output_byte((char)((unsigned char)*c < ' ' || *c == 0x7f ? '?' : *c));
    } else {
      size_t width = rz_parse_number(&format, 10);
      output_number(va_arg(arguments, uint64_t), *++format, width);
    }
  }
  va_end(arguments);
}
