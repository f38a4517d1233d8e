// The exchange with the reporter, and what is kept in case another must take its place.
#include "findings/handover.h"

#include "base/options.h"
#include "findings/json.h"
#include "findings/output.h"
#include "findings/reporter.h"
#include "findings/reporter_process.h"
#include "findings/tests.h"
#include "findings/text.h"

#include <errno.h>
#include <sys/ioctl.h>

#define REPORTER_MEMORY_SIZE RZ_GIB

enum reply_outcome { REPLY_SHOWN = 'S', REPLY_HOLDING = 'H', REPLY_DECLINED = 'D' };

struct reply_header {
  char mark[7]; // "redzone"
  char outcome;
  uint64_t text_size, memory_size;
};

static struct {
  long pid; // a child of fork starts afresh
  bool is_holding;
  bool has_failed; // a reporter has crashed or hung, so no other is tried
  // Lines that the reporter asked us to keep: fingerprints, and the JSON of what it holds.
  char *memory;
  size_t memory_size;
} handover;

bool rz_handover_is_holding(void) {
  return handover.is_holding && handover.pid == RZ_SYSCALL(getpid);
}

// The lines of the memory that are findings, or the others.
static void output_memory(bool wants_findings) {
  const char *end = handover.memory + handover.memory_size;
  for (const char *line = handover.memory, *next; line < end; line = next) {
    next = rz_text_until(line, '\n') + 1;
    if ((*line == '{') == wants_findings)
      rz_output_bytes(line, next - line);
  }
}

// The fields of report/style.py.
static void output_style(void) {
  static const char *const colors[] = {"auto", "always", "never"};
  rz_output(",\"repeats_all\":%lu,\"style\":{\"dedup_token_length\":%lu,\"print_summary\":%lu,"
            "\"color\":\"%s\",\"strip_path_prefix\":",
            (uint64_t)!rz_options.suppress_equal_pcs, (uint64_t)rz_options.dedup_token_length,
            (uint64_t)rz_options.print_summary, colors[rz_options.color]);
  rz_json_string(rz_options.strip_path_prefix);
  rz_output(",\"program\":");
  rz_json_string(rz_options.log_exe_name ? rz_program_name() : "");
  rz_output("}");
}

static void output_settings(const char *log, bool is_last) {
  static char folder[RZ_PATH_SIZE];
  uint64_t terminal_settings[16];
  uint64_t is_terminal = !RZ_SYSCALL(ioctl, rz_report_fd, TCGETS, terminal_settings);
  rz_output("{\"settings\":1,\"pid\":%ld,\"is_last\":%lu,\"is_terminal\":%lu,\"symbolize\":%lu,"
            "\"shows_repeats\":%lu,\"wants_asan_format\":%lu,\"log\":",
            handover.pid, (uint64_t)is_last, is_terminal, (uint64_t)rz_options.symbolize,
            (uint64_t)rz_options.shows_repeats, (uint64_t)rz_files.log_is_clangs);
  rz_json_string(log);
  rz_output(",\"test\":%lu,\"test_log\":", rz_test.number);
  rz_json_string(rz_test.log);
  output_style();
  rz_output(",\"folder\":");
  rz_json_string(RZ_SYSCALL(getcwd, folder, sizeof folder) > 0 ? folder : "");
  rz_output("}\n");
}

static bool receive_exactly(int socket, void *to, size_t size) {
  while (size) {
    long got = RZ_SYSCALL(read, socket, to, size);
    if (got > 0) {
      to = (char *)to + got;
      size -= got;
    } else if (got != -EINTR) {
      return false;
    }
  }
  return true;
}

// We write the text ourselves, since the program may have changed its stderr meanwhile.
static bool relay_reply_text(int socket, size_t size) {
  static char chunk[16384];
  for (size_t part; (part = rz_min(size, sizeof chunk)); size -= part) {
    if (!receive_exactly(socket, chunk, part))
      return false;
    rz_write_all(rz_report_fd, chunk, part);
  }
  return true;
}

// Returns the outcome, or 0 if the reporter has gone or hangs.
static char exchange_with_reporter(int socket, bool is_new, const char *log, bool is_last) {
  rz_output_begin(socket, true);
  if (is_new)
    output_memory(false);
  rz_json_records(rz_records());
  output_settings(log, is_last);
  struct reply_header reply = {0};
  if (!rz_output_flush() || !receive_exactly(socket, &reply, sizeof reply) ||
      rz_bytes_compare(reply.mark, "redzone", sizeof reply.mark) ||
      reply.memory_size >= REPORTER_MEMORY_SIZE - handover.memory_size)
    return 0;
  if (reply.memory_size && !handover.memory)
    handover.memory = rz_private_memory(REPORTER_MEMORY_SIZE);
  if (!receive_exactly(socket, handover.memory + handover.memory_size, reply.memory_size) ||
      !relay_reply_text(socket, reply.text_size))
    return 0;
  handover.memory_size += reply.memory_size;
  handover.is_holding = reply.outcome == REPLY_HOLDING;
  return reply.outcome;
}

static char exchange_or_give_up(int socket, bool is_new, const char *log, bool is_last) {
  if (socket < 0)
    return 0;
  char outcome = exchange_with_reporter(socket, is_new, log, is_last);
  if (outcome)
    return outcome;
  rz_reporter_process_end(true);
  if (handover.is_holding) { // as JSON, which `redzone report` reads
    rz_output_begin(rz_report_fd, false);
    output_memory(true);
    rz_output_flush();
  }
  handover.is_holding = false;
  return 0;
}

bool rz_handover(char **environment, const char *log, bool is_last) {
  if (handover.pid != RZ_SYSCALL(getpid)) {
    handover.pid = RZ_SYSCALL(getpid);
    handover.is_holding = false;
    handover.memory_size = 0;
  }
  int socket = rz_reporter_process_socket();
  if (socket < 0)
    handover.is_holding = false; // it saw the program close the socket, and printed what it held
  char outcome = exchange_or_give_up(socket, false, log, is_last);
  if (!outcome && !handover.has_failed && (rz_records() || handover.memory_size)) {
    socket = rz_reporter_process_start(environment, is_last);
    outcome = exchange_or_give_up(socket, true, log, is_last);
    handover.has_failed = socket >= 0 && !outcome;
  }
  if (outcome && is_last)
    rz_reporter_process_end(false);
  return outcome && outcome != REPLY_DECLINED;
}
