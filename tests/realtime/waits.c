// expect: unsafe-library-call
// variants: wait pause access remove pointer lock_all
// Calls whose names are common words, and their kin.
#include "corpus.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static void wake(int number) { (void)number; }
static pid_t (*volatile reap)(int *) = wait;

static void work(int argc, char **argv) TWIN(__attribute__((nonblocking)), ) {
  if (VARIANT(wait)) CHECK(wait(NULL) < 0); // BUG wait
  if (VARIANT(pause)) CHECK(pause() < 0); // BUG pause
  if (VARIANT(access)) CHECK(!access("/", F_OK)); // BUG access
  if (VARIANT(remove)) CHECK(remove("") < 0); // BUG remove
  if (VARIANT(pointer)) CHECK(reap(NULL) < 0); // BUG pointer
  if (VARIANT(lock_all)) CHECK(mlockall(0) < 0); // BUG lock_all
}

int main(int argc, char **argv) {
  signal(SIGALRM, wake);
  if (VARIANT(pause)) ualarm(20000, 20000);
  work(argc, argv);
}
