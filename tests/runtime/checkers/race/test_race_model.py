"""Race mode against a naive model, on seeded schedules that real threads play step by step.

The model has no clocks and forgets nothing: each event holds the set of all that happened before
it, and each access is compared with every earlier one.
"""

import json
import random
from collections import defaultdict
from typing import NamedTuple

import pytest
from support import build, run

PLAYER = """
    #include <pthread.h>
    #include <redzone_rt.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/mman.h>
    #include <sys/resource.h>
    #include <sys/syscall.h>
    #include <unistd.h>

    static struct step { long thread, verb, at, how; } steps[20000];
    static _Alignas(4096) char memory[1 << 20];
    static char *blocks[4];
    static pthread_t threads[4096];
    static pthread_mutex_t mutexes[2];
    static pthread_rwlock_t rwlock;
    static int turn, count;

    #define UNSEEN REDZONE_NO_INSTRUMENT __attribute__((noinline)) static
    UNSEEN void remember(long number, pthread_t thread) { threads[number] = thread; }
    UNSEEN pthread_t recall(long number) { return threads[number]; }

    UNSEEN void keep(long at, char *block) { blocks[(at >> 20) - 1] = block; }
    UNSEEN char *place(long at) {
      return (at >> 20 ? blocks[(at >> 20) - 1] : memory) + at % (1 << 20);
    }

    // Taking turns orders nothing. Null if the schedule is over.
    UNSEEN struct step *await(long thread) {
      for (int now; (now = *(volatile int *)&turn) < count;) {
        if (steps[now].thread != thread) {
          syscall(SYS_futex, &turn, 0, now, 0);
          continue;
        }
        syscall(SYS_write, 2, "step\\n", 5);
        return &steps[now];
      }
      return NULL;
    }
    UNSEEN void pass(void) {
      ++*(volatile int *)&turn;
      syscall(SYS_futex, &turn, 1, 4096);
    }

    #define SIZED(n, ...) case n: { \\
      typedef __VA_ARGS__ __attribute__((aligned(1))) loose; typedef __VA_ARGS__ tight; \\
      if (step->verb == 'r') at % n ? (void)*(volatile loose *)p : (void)*(volatile tight *)p; \\
      else if (at % n) *(volatile loose *)p = (tight){0}; \\
      else *(volatile tight *)p = (tight){0}; \\
      break; }

    static void *play(void *thread) {
      for (struct step *step; (step = await((long)thread)); pass()) {
        long at = step->at, how = step->how;
        char *p = place(at), copy[200];
        pthread_t new;
        switch (step->verb) {
        case 'r': case 'w':
          switch (how) {
            SIZED(1, char) SIZED(2, short) SIZED(4, int) SIZED(8, long)
            SIZED(16, long __attribute__((vector_size(16))))
          default:
            step->verb == 'r' ? memcpy(copy, p, how) : memset(p, 0, how);
            __asm__ volatile("" : : "r"(copy) : "memory");
          }
          break;
        case 'c': // a column
          _Pragma("nounroll") for (long i = 0; i < how / 256; i++) p[i * (how % 256)] = i;
          break;
        case 'a': keep(at, malloc(how)); break;
        case 'x': free(p); break;
        case 'm': mmap(p, 4096, 3, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); break;
        case 'l': __atomic_load_n((volatile int *)p, how); break;
        case 's': __atomic_store_n((volatile int *)p, 1, how); break;
        case 'u': __atomic_fetch_add((volatile int *)p, 1, how); break;
        case 'f': __atomic_thread_fence(how); break;
        case '[': pthread_mutex_lock(&mutexes[at]); break;
        case ']': pthread_mutex_unlock(&mutexes[at]); break;
        case '(': how ? pthread_rwlock_wrlock(&rwlock) : pthread_rwlock_rdlock(&rwlock); break;
        case ')': pthread_rwlock_unlock(&rwlock); break;
        case '+': pthread_create(&new, NULL, play, (void *)at), remember(at, new); break;
        case '-': pthread_join(recall(at), NULL); break;
        case '.': pass(); return NULL;
        }
      }
      return NULL;
    }

    int main(void) {
      for (char verb; scanf("%ld %c %ld %ld", &steps[count].thread, &verb, &steps[count].at,
                            &steps[count].how) == 4;)
        steps[count++].verb = verb;
      setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}); // raw records are much quicker
      play(0);
    }
"""

RELAXED, ACQUIRE, RELEASE, BOTH = 0, 2, 3, 4
FLAGS = (0, 4, 64)  # atomics that are never accessed otherwise
WINDOW = 128
PAGE = 4096
BLOCKS = [number << 20 for number in (1, 2, 3, 4)]  # of which the first bytes are used
BLOCK = 40


class Access(NamedTuple):
    event: int
    thread: int
    is_write: bool
    is_plain: bool


class Model:
    """A set of events is a bit for each."""

    def __init__(self):
        self.steps = []
        self.before = {0: 0}  # by live thread: all that its next event comes after
        self.ended = {}
        self.started = 1
        self.accesses = defaultdict(list)  # by byte
        self.released = defaultdict(int)  # by lock
        self.held = {}  # by lock and thread: whether exclusively
        self.heads = defaultdict(list)  # by atomic: who heads each sequence, and what it releases
        self.fenced = defaultdict(int)
        self.unfenced = defaultdict(int)

    def step(self, thread, verb, at=0, how=0):
        self.before[thread] |= 1 << len(self.steps)
        self.steps.append(f"{thread} {verb} {at} {how}")

    def rivals(self, thread, places, is_write, is_plain):
        return {
            old.thread
            for place in places
            for old in self.accesses[place]
            if (is_write or old.is_write)
            and (is_plain or old.is_plain)
            and not self.before[thread] >> old.event & 1
        }

    def access(self, thread, places, is_write, is_plain):
        for place in places:
            self.accesses[place].append(Access(len(self.steps) - 1, thread, is_write, is_plain))

    def renew(self, thread, places):
        for place in places:
            self.accesses.pop(place, None)
            self.heads.pop(place, None)
        self.access(thread, places, True, True)

    def read_atomic(self, thread, at, order):
        for _, events in self.heads[at]:
            (self.before if order in (ACQUIRE, BOTH) else self.unfenced)[thread] |= events

    def write_atomic(self, thread, at, order, is_update):
        if not is_update:
            self.heads[at] = [head for head in self.heads[at] if head[0] == thread]
        if events := self.before[thread] if order >= RELEASE else self.fenced[thread]:
            self.heads[at].append((thread, events))

    def fence(self, thread, order):
        self.step(thread, "f", how=order)
        if order != RELEASE:
            self.before[thread] |= self.unfenced[thread]
        if order != ACQUIRE:
            self.fenced[thread] = self.before[thread]

    def toggle(self, thread, lock, is_exclusive):
        """Lock 2 is the one that readers may share."""
        others = [how for (each, _), how in self.held.items() if each == lock]
        if (lock, thread) in self.held:
            self.step(thread, ")" if lock == 2 else "]", lock)
            self.released[lock, self.held.pop((lock, thread))] |= self.before[thread]
        elif not others or not (is_exclusive or any(others)):
            self.step(thread, "(" if lock == 2 else "[", lock, int(is_exclusive))
            self.held[lock, thread] = is_exclusive
            self.before[thread] |= self.released[lock, True]
            self.before[thread] |= self.released[lock, False] * is_exclusive

    def start(self, thread):
        self.step(thread, "+", self.started)
        self.before[self.started] = self.before[thread]
        self.started += 1

    def end(self, thread):
        for lock in [lock for lock, holder in self.held if holder == thread]:
            self.toggle(thread, lock, True)
        self.step(thread, ".")
        self.ended[thread] = self.before.pop(thread)

    def join(self, thread, other):
        self.step(thread, "-", other)
        self.before[thread] |= self.ended.pop(other)


class Schedule(Model):
    def __init__(self, seed):
        super().__init__()
        self.random = random.Random(seed)
        self.crowd = self.random.choice([2, 3, 5, 14])
        self.races = {}  # by step: the threads that it races with
        self.spoilt = set()  # bytes that have raced, and may not be reported again
        self.blocks = set()
        moves = [self.plain, self.atomic, self.lock, self.any_fence, self.come_or_go]
        moves += [self.column, self.heap, self.remap]
        for count in range(6000):
            self.window = WINDOW + count // 150 * 2 * WINDOW
            (move,) = self.random.choices(
                moves, [12, 5, self.random.choice([3, 9]), 1, 1, 0.5, 1, 0.1]
            )
            move(self.random.choice(list(self.before)))

    def may_access(self, thread, places, is_write, is_plain):
        rivals = self.rivals(thread, places, is_write, is_plain)
        if self.spoilt.intersection(places) or (rivals and self.random.random() > 0.05):
            return False
        if rivals:
            self.races[len(self.steps)] = rivals
            self.spoilt.update(places)
        return True

    def plain(self, thread):
        size = self.random.choice([1, 1, 2, 4, 4, 8, 8, 16, self.random.randrange(1, WINDOW)])
        at = self.window + int(self.random.triangular(0, WINDOW, 0))
        if self.blocks and size <= 16 and self.random.random() < 0.25:
            at = self.random.choice(sorted(self.blocks)) + self.random.randrange(BLOCK - 16)
        at -= at % size * (self.random.random() < 0.7 and size <= 16)
        is_write = self.random.random() < 0.3
        if self.may_access(thread, range(at, at + size), is_write, True):
            self.step(thread, "w" if is_write else "r", at, size)
            self.access(thread, range(at, at + size), is_write, True)

    def column(self, thread):
        count, stride = self.random.randrange(2, 8), self.random.randrange(2, 16)
        at = self.window + self.random.randrange(16)
        places = range(at, at + count * stride, stride)
        if self.may_access(thread, places, True, True):
            self.step(thread, "c", at, count * 256 + stride)
            self.access(thread, places, True, True)

    def heap(self, thread):
        at = self.random.choice(BLOCKS)
        places = range(at, at + BLOCK)
        if at not in self.blocks:
            self.step(thread, "a", at, self.random.choice([BLOCK, BLOCK, 40_000]))
            self.renew(thread, places)
            self.blocks.add(at)
        elif self.may_access(thread, places, True, True):
            self.step(thread, "x", at)
            self.spoilt.difference_update(places)
            self.blocks.remove(at)

    def remap(self, thread):
        page = self.window - self.window % PAGE
        places = range(page, page + PAGE)
        if page and not self.rivals(thread, places, True, True):
            self.step(thread, "m", page)
            self.renew(thread, places)

    def atomic(self, thread):
        at = self.random.choice([*FLAGS, self.window + 4 * self.random.randrange(4)])
        verb = self.random.choice("lsu")
        orders = {"l": [ACQUIRE], "s": [RELEASE], "u": [ACQUIRE, RELEASE, BOTH]}[verb]
        order = self.random.choice([RELAXED, *orders])
        if verb == "s" and len({head for head, _ in self.heads[at]}) > 1:
            order = RELEASE  # a relaxed one is the documented case where too much is kept
        saved = self.before[thread], self.unfenced[thread]
        if verb != "s":
            self.read_atomic(thread, at, order)
        if not self.may_access(thread, range(at, at + 4), verb != "l", False):
            self.before[thread], self.unfenced[thread] = saved
            return
        self.step(thread, verb, at, order)
        self.access(thread, range(at, at + 4), verb != "l", False)
        if verb != "l":
            self.write_atomic(thread, at, order, verb == "u")

    def lock(self, thread):
        lock = self.random.randrange(3)
        self.toggle(thread, lock, lock < 2 or self.random.random() < 0.3)

    def any_fence(self, thread):
        self.fence(thread, self.random.choice([ACQUIRE, RELEASE, BOTH]))

    def come_or_go(self, thread):
        if self.ended and self.random.random() < 0.4:
            self.join(thread, self.random.choice(list(self.ended)))
        elif self.random.random() > len(self.before) / self.crowd - 0.2:
            self.start(thread)
        elif thread:
            self.end(thread)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_exactly_the_accesses_that_race_in_the_model_are_reported(level):
    player = build(PLAYER, "--race", "-pthread", level)
    for seed in range(12):
        schedule = Schedule(f"{level}{seed}")
        done = run(player, stdin="\n".join(schedule.steps), REDZONE_RACE_VERBOSE=1)
        _, *steps = done.stderr.split("step\n")
        assert len(steps) == len(schedule.steps)
        found = {
            number: {
                json.loads(line[line.index("{") :])["previous"]["thread"]["id"] for line in raw
            }
            for number, said in enumerate(steps)
            if (raw := [line for line in said.splitlines() if '"previous"' in line])
        }
        assert len(found) > 10
        assert found.keys() == schedule.races.keys(), seed
        assert all(found[number] <= schedule.races[number] for number in found), seed
