// Accesses that unchecked code announces through TSan's interface count, and no others do.
#include "races.h"

void __tsan_read1(void *), __tsan_write4(void *), __tsan_unaligned_read8(void *);
void __tsan_read_range(void *, size_t), __tsan_write_range(void *, size_t);
void __tsan_vptr_read(void **), __tsan_vptr_update(void **, void *);
void __tsan_func_entry(void *), __tsan_func_exit(void);
void *__tsan_memset(void *, int, size_t), *__tsan_memcpy(void *, const void *, size_t);

char bytes[256];
void *vptr;

static void first(void) {
  __tsan_func_entry(__builtin_return_address(0));
  __tsan_write4(bytes);                       // RACE
  __tsan_write_range(bytes + 16, 17);         // RACE
  __tsan_memset(bytes + 64, 1, 36);           // RACE
  __tsan_vptr_update(&vptr, TWIN(bytes, 0));  // RACE
  __tsan_func_exit();
  next_turn();
}

static void second(void) {
  char copy[4];
  wait_turn(1);
  __tsan_read1(bytes + TWIN(3, 4));               // RACE
  __tsan_unaligned_read8(bytes + TWIN(9, 7));     // RACE
  __tsan_read_range(bytes + 40, TWIN(25, 24));    // RACE
  __tsan_vptr_read(&vptr);                        // RACE
  __tsan_memcpy(copy, bytes + 100, sizeof copy);
  escape(copy);
}

int main(void) {
  together(first, second);
  CHECK(bytes[99] == 1 && bytes[100] == 0);
}
