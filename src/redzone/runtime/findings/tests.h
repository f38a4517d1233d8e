// For a test runner in the process, such as our plugin for pytest. It learns of each finding in the
// test that causes it, even if an earlier test has had the same.
#pragma once

#include "base/base.h"

extern struct rz_test {
  uint64_t number; // 0 until one begins
  const char *log; // which takes the findings, in place of stderr
  int signal;      // sent to the thread after each, for the runner to add its own stack
} rz_test;

void rz_test_notify(void);
