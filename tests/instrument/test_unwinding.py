"""The stack unwinds from every instruction of a check, its stub and the runtime's entries."""

import pytest
from support import assert_clean, build, findings_of

# The trap flag stops the program after each instruction. The accesses are valid, but they miss
# their inline tests.
STEPPED = """
    #define _GNU_SOURCE
    #include <signal.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <ucontext.h>
    #include <unwind.h>
    #define UNCHECKED __attribute__((disable_sanitizer_instrumentation, noinline))
    enum { TRAP_FLAG = 0x100, RBX = 3, RBP = 6 };
    struct state { unsigned long pc, cfa, rbx, rbp; } expected;
    static volatile int is_stepping, steps;
    static _Unwind_Reason_Code UNCHECKED visit(struct _Unwind_Context *frame, void *found) {
      if (_Unwind_GetIP(frame) != expected.pc) return _URC_NO_REASON;
      *(struct state *)found = (struct state){
          expected.pc, _Unwind_GetCFA(frame), _Unwind_GetGR(frame, RBX), _Unwind_GetGR(frame, RBP)};
      return _URC_END_OF_STACK;
    }
    static void UNCHECKED on_step(int number, siginfo_t *info, void *argument) {
      greg_t *registers = ((ucontext_t *)argument)->uc_mcontext.gregs;
      registers[REG_EFL] = (registers[REG_EFL] & ~TRAP_FLAG) | is_stepping * TRAP_FLAG;
      struct state found = {0};
      _Unwind_Backtrace(visit, &found);
      steps++;
      if (found.cfa != expected.cfa || found.rbx != expected.rbx || found.rbp != expected.rbp)
        fprintf(stderr, "lost at %llx\\n", registers[REG_RIP] - (greg_t)on_step), _Exit(3);
    }
    __attribute__((noinline)) long touch(char *odd, volatile int *many, long count) {
      long sum = *(volatile char *)(odd + 4) + many[count - 1];
      for (long i = 0; i < count; i += 16) sum += ((int *)many)[i];
      many[0] = sum;
      return sum;
    }
    static void UNCHECKED step_through(char *odd, int *many) {
      expected.pc = (unsigned long)__builtin_return_address(0);
      _Unwind_Backtrace(visit, &expected);
      is_stepping = 1;
      raise(SIGTRAP);
      touch(odd, many, 200 + !many);
      is_stepping = 0;
    }
    int main(void) {
      sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, 0);
      char *volatile odd = calloc(5, 1);
      int *volatile many = calloc(200, sizeof(int));
      step_through(odd, many);
      free(odd), free(many);
      return steps < 30;
    }
"""


@pytest.mark.parametrize(
    "flags",
    [
        "-O2",
        "-O0",
        "-O2 --strict",
        "-O2 -fno-integrated-as",
        "-O2 -ffunction-sections -Wl,--gc-sections -fomit-frame-pointer",
        "-O2 -fsanitize=thread",
        "-O2 -fsanitize=hwaddress",
    ],
)
def test_each_instruction_of_a_check_can_be_unwound(flags):
    assert_clean(build(STEPPED, *flags.split()))


@pytest.mark.parametrize("flags", ["-O2", "-O2 -fno-integrated-as", "-O2 -save-temps"])
def test_a_function_that_starts_with_a_check_keeps_its_first_line(flags):
    text = """
        #include <stdlib.h>
        volatile char sink;
        __attribute__((noinline)) void touch(char *p) {
          sink = *p;
        }
        int main(void) { char *volatile p = malloc(1); touch(p + 1); }
    """
    (finding,) = findings_of(build(text, *flags.split()))
    assert finding["location"]["line"] == 4


def test_a_stack_that_overflows_in_a_stub_is_reported_in_full():
    text = """
        #include <stdlib.h>
        __attribute__((noinline)) int descend(char *text, long count) {
          int sum = 0;
          for (long i = 0; i < count; i++) sum = 3 * sum + text[i];
          return descend(text, count) * sum + 1;
        }
        int main(int count) { return descend(calloc(999, 1), 500 + count); }
    """
    (finding,) = findings_of(build(text, "-O1"))
    assert finding["error"] == "stack-overflow"
    assert finding["location"]["line"] == 4
    assert {frame["function"] for frame in finding["stack"][:8]} == {"descend"}
