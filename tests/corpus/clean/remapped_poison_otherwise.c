// expect: clean
// variants: syscall mremap shmat
// asan: false alarm, as it follows only mmap
// An arena poisons its spare pages and replaces them by other means than mmap.
#include "corpus.h"
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ARENA = 1 << 16, BOTH = PROT_READ | PROT_WRITE, KIND = MAP_PRIVATE | MAP_ANONYMOUS };

int main(int argc, char **argv) {
  char *arena = mmap(0, ARENA, BOTH, KIND, -1, 0);
  ASAN_POISON_MEMORY_REGION(arena, ARENA);
  if (VARIANT(syscall)) CHECK(syscall(SYS_mmap, arena, ARENA, BOTH, KIND | MAP_FIXED, -1, 0) > 0);
  if (VARIANT(mremap)) {
    char *other = mmap(0, ARENA, BOTH, KIND, -1, 0);
    CHECK(mremap(other, ARENA, ARENA, MREMAP_MAYMOVE | MREMAP_FIXED, arena) == arena);
  }
  if (VARIANT(shmat)) {
    int id = shmget(IPC_PRIVATE, ARENA, 0600);
    CHECK(shmat(id, arena, SHM_REMAP) == arena);
    shmctl(id, IPC_RMID, 0);
  }
  HIDE(arena)[100] = 1;
}
