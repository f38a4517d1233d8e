#include "heap/observers.h"

enum { MOST_OBSERVERS = 6 };

static struct observer {
  void (*allocated)(const void *block, size_t size);
  void (*freeing)(const void *block);
} observers[MOST_OBSERVERS];

static size_t observer_count;
bool rz_heap_takes_slow_paths;

// Returns 0 if there is no room. Like ASan's, it must be called before other threads start.
RZ_EXPORT int __sanitizer_install_malloc_and_free_hooks(void (*allocated)(const void *, size_t),
                                                        void (*freeing)(const void *)) {
  if (observer_count == MOST_OBSERVERS || (!allocated && !freeing))
    return 0;
  observers[observer_count] = (struct observer){allocated, freeing};
  rz_heap_takes_slow_paths = true;
  return (int)++observer_count;
}

// A program may define these instead.
extern void __sanitizer_malloc_hook(const void *block, size_t size) __attribute__((weak));
extern void __sanitizer_free_hook(const void *block) __attribute__((weak));
extern int __sanitizer_ignore_free_hook(const void *block) __attribute__((weak));

void rz_observers_init(void) {
  rz_heap_takes_slow_paths |= __sanitizer_ignore_free_hook != NULL;
  __sanitizer_install_malloc_and_free_hooks(__sanitizer_malloc_hook, __sanitizer_free_hook);
}

void rz_observe_allocation(const void *block, size_t size) {
  for (size_t i = 0; i < observer_count; i++)
    if (observers[i].allocated)
      observers[i].allocated(block, size);
}

bool rz_observe_free(const void *block) {
  if (__sanitizer_ignore_free_hook && __sanitizer_ignore_free_hook(block))
    return false;
  for (size_t i = 0; i < observer_count; i++)
    if (observers[i].freeing)
      observers[i].freeing(block);
  return true;
}
