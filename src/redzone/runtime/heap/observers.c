#include "heap/observers.h"

enum { MOST_OBSERVERS = 6 };

static struct observer {
  void (*allocated)(const void *block, size_t size);
  void (*freeing)(const void *block);
} observers[MOST_OBSERVERS];

size_t rz_observer_count;

// Returns 0 if there is no room. Like ASan's, it must be called before other threads start.
RZ_EXPORT int __sanitizer_install_malloc_and_free_hooks(void (*allocated)(const void *, size_t),
                                                        void (*freeing)(const void *)) {
  if (rz_observer_count == MOST_OBSERVERS || (!allocated && !freeing))
    return 0;
  observers[rz_observer_count] = (struct observer){allocated, freeing};
  return (int)++rz_observer_count;
}

// A program may define these instead.
extern void __sanitizer_malloc_hook(const void *block, size_t size) __attribute__((weak));
extern void __sanitizer_free_hook(const void *block) __attribute__((weak));

void rz_observers_init(void) {
  __sanitizer_install_malloc_and_free_hooks(__sanitizer_malloc_hook, __sanitizer_free_hook);
}

void rz_observe_allocation(const void *block, size_t size) {
  for (size_t i = 0; i < rz_observer_count; i++)
    if (observers[i].allocated)
      observers[i].allocated(block, size);
}

void rz_observe_free(const void *block) {
  for (size_t i = 0; i < rz_observer_count; i++)
    if (observers[i].freeing)
      observers[i].freeing(block);
}
