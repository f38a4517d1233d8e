// expect: clean
// Like EXPECT_DEATH, this matches a child's stderr; the quoted source line must not make any pattern match.
#include <string>
#include <sys/wait.h>
#include <unistd.h>
template <class F> static bool dies_saying(F statement, const char *pattern) {
  int ends[2];
  if (pipe(ends)) return false;
  if (fork() == 0) { dup2(ends[1], 2); statement(); _exit(0); }
  close(ends[1]);
  std::string text;
  char chunk[512];
  for (long n; (n = read(ends[0], chunk, sizeof chunk)) > 0;) text.append(chunk, n);
  wait(nullptr);
  return text.find(pattern) != std::string::npos;
}
int main() {
  return dies_saying([] { *(volatile int *)0 = 1; }, "precondition failed");
}
