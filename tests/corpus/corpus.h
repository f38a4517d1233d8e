// What every corpus program shares. Include it first; README.md describes the programs' format.
#ifndef CORPUS_H
#define CORPUS_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The one difference between a buggy program and its clean twin.
#ifdef FIXED
#define TWIN(bad, good) good
#else
#define TWIN(bad, good) bad
#endif

// Gives back an integer or a pointer, about which the optimiser then knows nothing.
// ASan looks for no use after return in a function with inline assembly, as here and in ESCAPE.
#define HIDE(value)                                                                                \
  ({                                                                                               \
    __auto_type hidden_ = (value);                                                                 \
    __asm__ volatile("" : "+r"(hidden_));                                                          \
    hidden_;                                                                                       \
  })

// Keeps the load or call that gives `value`. It is a plain store, not a call or a barrier, so
// checks on either side of it can still be merged. The value is narrowed so as never to be a root.
#define USE(value) ((void)(corpus_sink = (unsigned char)(uintptr_t)(value)))
static _Thread_local volatile unsigned char corpus_sink __attribute__((unused));

// Makes the optimiser assume that the memory at `pointer` is read and written here.
#define ESCAPE(pointer) ({ __asm__ volatile("" : : "r"(pointer) : "memory"); })

// Keeps a function's body apart from what its callers know. Such functions are not static.
#define NOINLINE __attribute__((noinline))

// In main: whether this run is for `word` of the header's list of variants.
#define VARIANT(word) (argc > 1 && strcmp(argv[1], #word) == 0)

// Exits with status 3, which no finding uses, unless `condition` holds.
#define CHECK(condition)                                                                           \
  ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), _Exit(3)))

// A heap block of exactly `size` letters, with no terminator.
static inline char *heap_letters(size_t size) {
  return HIDE((char *)memset(malloc(size), 'a', size));
}

// A heap block that holds `text` and its terminator, and not a byte more.
static inline char *heap_string(const char *text) { return HIDE(strdup(text)); }

// Allocates and frees `count` blocks of `size` bytes, to make the allocator reuse memory.
static inline void churn(int count, size_t size) {
#ifdef MOST_CHURN // in bytes, for a heap that reuses memory at once
  if (count * size > MOST_CHURN) count = MOST_CHURN / size;
#endif
  for (int i = 0; i < count; i++) free(HIDE(malloc(size)));
}

// Writes, with checks, over the stack below the caller, to hit any red zone left behind there.
__attribute__((noinline, unused)) static void scrub_stack(void) {
  size_t size = HIDE(32 << 10);
  char *below = (char *)__builtin_alloca(size);
  memset(below, 0, size);
  ESCAPE(below);
}

// Zeroes the dead frames below the caller, whose copies of a pointer would hide a leak.
__attribute__((noinline, unused, disable_sanitizer_instrumentation)) static void forget(void) {
  volatile uintptr_t below[4096] __attribute__((unused));
  for (int i = 0; i < 4096; i++) below[i] = 0;
}

#endif
