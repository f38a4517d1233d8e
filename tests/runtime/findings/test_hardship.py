"""No finding is lost, and nothing hangs, when what a report needs is broken."""

import pytest
from support import (
    CC,
    OVERFLOW,
    REDZONE,
    ROOT,
    build,
    findings_in,
    findings_of,
    kinds_of,
    run,
    succeed,
    with_reporter,
)

STRESS = ROOT / "bench" / "stress.c"


@pytest.mark.parametrize(
    "script", ["kill -SEGV $$", "exit 0", "echo 99; exit 1", "exec /bin/sleep 100"]
)
def test_reporter_that_crashes_or_hangs(script):
    deaf = "#include <signal.h>\n" + OVERFLOW.replace(
        "block[1]", "signal(SIGALRM, SIG_IGN); block[1]"
    )
    done = run(with_reporter(build(deaf), script), REDZONE_OPTIONS="reporter_timeout=1", timeout=60)
    assert done.returncode == -6
    explained = run(REDZONE, "report", "-", "--format=json", stdin=done.stderr).stdout
    assert kinds_of(findings_in(explained)) == ["heap-buffer-overflow"]


@pytest.mark.parametrize("closed", ["2>&-", "<&- >&- 2>&-", "2>/dev/full"])
def test_closed_stderr(closed):
    program = build(OVERFLOW)
    assert run("sh", "-c", f"exec {program} {closed}").returncode == -6
    run("sh", "-c", f"exec {program} {closed}", REDZONE_OPTIONS="log_path=logs/run")
    assert "heap-buffer-overflow" in run(REDZONE, "report", "logs").stdout


def test_small_loads_of_the_stress_benchmark():
    succeed(CC, "-O1", "-g", "-pthread", STRESS, "-o", "stress")
    for options in ("", "halt_on_error=0"):
        findings = findings_of("./stress", "failing_threads", 0, REDZONE_OPTIONS=options)
        assert kinds_of(findings) == ["heap-buffer-overflow"]
    (leak,) = findings_of("./stress", "leaks", 10**6)
    assert leak["count"] > 10**6 - 10
    assert succeed("./stress", "storm", 2).stderr == ""


def test_fork_while_a_handler_interrupts_the_allocator():
    text = """
        #include <pthread.h>
        #include <signal.h>
        #include <stdatomic.h>
        #include <stdlib.h>
        #include <sys/wait.h>
        #include <unistd.h>
        atomic_int is_over;
        void take_signal(int number) {}
        void *allocate(void *unused) {
          while (!is_over) { void *volatile block = malloc(1 << 20); free(block); }
          return 0;
        }
        void *interrupt(void *thread) {
          while (!is_over) { pthread_kill(*(pthread_t *)thread, SIGUSR1); usleep(10); }
          return 0;
        }
        int main(void) {
          pthread_t threads[2];
          signal(SIGUSR1, take_signal);
          pthread_create(&threads[0], 0, allocate, 0);
          pthread_create(&threads[1], 0, interrupt, &threads[0]);
          for (int i = 0; i < 1000; i++) { if (!fork()) _exit(0); wait(0); }
          is_over = 1;
          pthread_join(threads[1], 0);
          pthread_join(threads[0], 0);
        }
    """
    assert succeed(build(text, "--mode=race", "-pthread"), timeout=120).stderr == ""
