// measure OUTPUT COMMAND...: runs the command, and writes "CPU_SECONDS PEAK_KIB" to OUTPUT.
// Peak RSS survives exec, so a child forked straight from Python would report Python's.
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double seconds(struct timeval time) { return time.tv_sec + time.tv_usec / 1e6; }

int main(int count, char **words) {
  pid_t pid = count > 2 ? fork() : -1;
  if (pid == 0) {
    execvp(words[2], words + 2);
    perror(words[2]);
    _exit(127);
  }
  int status;
  struct rusage usage;
  FILE *output;
  if (pid < 0 || wait4(pid, &status, 0, &usage) < 0 || !(output = fopen(words[1], "w")))
    return 125;
  fprintf(output, "%.6f %ld\n", seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
