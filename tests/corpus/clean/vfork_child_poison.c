// expect: clean
// A vfork child poisons part of a scratch array and execs, and the parent then reuses that stack.
#include <sanitizer/asan_interface.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
__attribute__((noinline, no_sanitize("address"))) static void launch(void) {
  char scratch[2048];
  ASAN_POISON_MEMORY_REGION(scratch + 1024, 1024);
  execl("/bin/true", "true", (char *)0);
  _exit(127);
}
__attribute__((noinline)) static void fill(char *at, size_t size) { memset(at, 1, size); }
__attribute__((noinline, no_sanitize("address"))) static int library_code(void) {
  char buffer[8192];
  fill(buffer, sizeof buffer);
  return buffer[9] - 1;
}
int main(void) {
  pid_t child = vfork();
  if (child == 0) launch();
  waitpid(child, 0, 0);
  return library_code();
}
