"""What race mode remembers of an earlier access: its stack, and that its block was freed."""

import pytest
from support import assert_clean, build, findings_of
from support.races import RACES

FREED = """
    #include "races.h"
    #include <stdatomic.h>
    struct object { pthread_mutex_t lock; atomic_int count; char bytes[300]; } *volatile object;
    NOINLINE static void sum(const char *from, long count) {
      long total = 0;
      for (long i = 0; i < count; i++) total += from[i];
      keep(total);
    }
    static void release(void) { free(object); }
    int main(int count, char **words) {
      object = calloc(1, atoi(words[2]));
      char use = *words[1], copy[8];
      keep(object->bytes[9]); sum(object->bytes, 298 + count);
      if (RACY) use == 't' ? join(start(release)) : release();
      if (use == 'r' || use == 't') keep(object->bytes[9]);
      if (use == 'l') sum(object->bytes, 298 + count);
      if (use == 'a') object->count++;
      if (use == 'm') pthread_mutex_trylock(&object->lock);
      if (use == 'c') keep(memcpy(copy, object->bytes, count));
    }
"""
USES = [
    (use, size)
    for use in ("read", "thread", "loop", "atomic", "mutex", "copy")
    for size in (400, 99999)
]


def test_use_after_free_is_found_however_it_is_ordered():
    program = build(FREED, "--race", "-O2", f"-I{RACES}", "-DRACY")
    for use, size in USES:
        (finding,) = findings_of(program, use, size)
        assert (finding["error"], finding["region"]["size"]) == ("use-after-free", size), use
        assert finding["region"]["freed_at"]["line"] == 9
    program = build(FREED, "--race", "-O2", f"-I{RACES}")
    for use, size in USES:
        assert_clean(program, use, size)


def test_reused_memory_is_not_taken_for_freed():
    text = """
        #include <stdlib.h>
        #include <string.h>
        int main(void) {
          for (int i = 0; i < 20000; i++) {
            size_t size = i % 97 ? 1 + i * 7919u % 300 : i * 7919u % 200000;
            char *volatile block = i % 3 ? malloc(size + 1) : strndup("text", size % 5);
            if (i % 3) memset(block, 1, size + 1);
            ++*block;
            free(block);
          }
        }
    """
    assert_clean(build(text, "--race", "-O1"))


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_one_access_has_the_stack_of_each_way_to_it(level):
    text = """
        #include "races.h"
        int values[4];
        NOINLINE static void set(int *value) { *value = 1; }
        NOINLINE static void pass(int *value) { set(value); }
        NOINLINE static void fail(void) { throw 1; }
        static void first(void) {
          pass(values);
          pass(values + 1);
          try { fail(); } catch (int) { pass(values + 2); }
          set(values + 3);
          next_turn();
        }
        static void second(void) {
          wait_turn(1);
          keep(values[0]);
          keep(values[1]);
          keep(values[2]);
          keep(values[3]);
        }
        int main() { together(first, second); }
    """
    findings = findings_of(build(text, "--race", level, f"-I{RACES}", name="main.cpp"))
    stacks = [[frame["line"] for frame in each["previous"]["stack"][:3]] for each in findings]
    assert [stack[:3] for stack in stacks[:3]] == [[3, 4, 7], [3, 4, 8], [3, 4, 9]]
    assert stacks[3][:2] == [3, 10]
