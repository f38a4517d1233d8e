// The functions that a program may define to hear of race mode's start, its reports and its end.
#pragma once

#include "process/trace.h"

struct rz_racing_access {
  int thread;
  uintptr_t address;
  size_t size;
  bool is_write, is_atomic;
  struct rz_trace stack;
};

struct rz_race_report {
  struct rz_racing_access accesses[2]; // the later one first
  uintptr_t address;                   // the first byte that both touch
};

// For a race that has been reported, and not suppressed.
void rz_race_observe(const struct rz_race_report *report);
