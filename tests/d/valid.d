/// What the collector, fibers and exceptions must get right in every mode.
module valid;

import cases;
import core.exception : InvalidMemoryOperationError;
import core.memory : GC;
import core.stdc.stdlib : malloc;
import core.thread;
import std.algorithm : all, equal, map, sum;
import std.array : appender, array;
import std.conv : to;
import std.range : iota;

mixin Main!valid;

private int[] filled(int value) {
  auto numbers = new int[64];
  numbers[] = value;
  return numbers;
}

private void churn() {
  wipeStack();
  GC.collect();
  foreach (_; 0 .. 200)
    opaque(filled(-1));
}

private void holdInEscapingLocal(void delegate() meanwhile) {
  int[][2] local;
  () { opaque(&local)[0][1] = filled(7); }();
  meanwhile();
  assert(opaque(&local)[0][1].all!(n => n == 7));
}

void blockHeldByLocalOffTheStack() {
  holdInEscapingLocal({ churn(); });
}

void blockHeldBySuspendedFiber() {
  auto fibers = iota(40).map!(_ => new Fiber({ holdInEscapingLocal({ Fiber.yield(); }); })).array;
  foreach (round; 0 .. 2) {
    foreach (fiber; fibers)
      fiber.call();
    churn();
  }
}

void blocksHeldByOtherThreads() {
  auto group = new ThreadGroup;
  foreach (_; 0 .. 4)
    group.create({
      foreach (round; 0 .. 20)
        holdInEscapingLocal({ churn(); });
    });
  group.joinAll();
}

void threadsEndUnjoinedDuringCollections() {
  foreach (_; 0 .. 400) {
    foreach (__; 0 .. 4)
      new Thread({}).start();
    wipeStack();
    while (Thread.getAll().length > 1) {}
    GC.collect();
  }
}

private int[] threadLocal;
private __gshared int* pastTheEnd, inside;

void blocksHeldInEveryOtherWay() {
  auto outside = cast(int[]*) malloc((int[]).sizeof);
  GC.addRange(outside, (int[]).sizeof);
  __gshared size_t hidden;
  new Thread({
    *outside = filled(1);
    pastTheEnd = filled(2).ptr + 64;
    inside = &(new int[100_000])[77_777];
    auto root = filled(3).ptr;
    GC.addRoot(root);
    hidden = ~cast(size_t) root;
  }).start().join();
  threadLocal = filled(4);
  churn();
  assert((*outside)[63] == 1 && pastTheEnd[-64] == 2 && inside[-77_777] == 0);
  assert(*cast(int*)~hidden == 3 && threadLocal[0] == 4);
}

private class Holder {
  void* block;
}

private __gshared Holder kept;

void cBlocksHeldOnlyByTheCollectedHeap() {
  kept = new Holder;
  kept.block = malloc(10);
  churn();
  opaque(new Holder).block = malloc(20);
}

private __gshared size_t destroyed;

private struct Counted {
  int[] other;
  ~this() { destroyed += other.length && other[0] == 5; } // which is garbage by then too
}

private class CountedObject {
  ~this() { destroyed++; }
}

void garbageIsFinalizedAndFreed() {
  new Thread({
    foreach (_; 0 .. 100) {
      opaque(new CountedObject);
      opaque(new Counted).other = filled(5);
      foreach (ref each; opaque(new Counted[2]))
        each.other = filled(5);
    }
  }).start().join();
  GC.collect();
  assert(destroyed > 380 && destroyed <= 400);
  foreach (_; 0 .. 100)
    opaque(new ubyte[1 << 20]);
  assert(GC.stats.usedSize < 20 << 20);
}

void arraysGrowAndShare() {
  int[] numbers;
  const before = GC.allocatedInCurrentThread;
  foreach (n; 0 .. 5000)
    numbers ~= n;
  assert(numbers.equal(iota(5000)) && GC.allocatedInCurrentThread - before < 400_000);
  auto head = numbers[0 .. 10];
  head ~= -1;
  assert(numbers[10] == 10);
  head = numbers[0 .. 10].assumeSafeAppend;
  head ~= -1;
  assert(numbers[10] == -1);
  string text;
  assert(text.reserve(100) >= 100);
  const start = text.ptr;
  text.length = 100;
  assert(text.ptr is start);
  auto words = appender!(string[]);
  int[string] table;
  foreach (n; 0 .. 3000) {
    words ~= n.to!string;
    table[words[][$ - 1]] = n;
  }
  churn();
  assert(words[].map!(word => table[word]).sum == 2999 * 1500);
}

void overalignedStructs() {
  align(64) static struct Line {
    align(64) ubyte[64] bytes;
  }

  foreach (_; 0 .. 20)
    assert(cast(size_t) opaque(new Line) % 64 == 0);
}

private pragma(inline, false) void descend(int depth, void delegate() atTheBottom) {
  ubyte[40_000] large = void; // so it stays on the real stack
  ubyte[40] small;
  opaque(&large), opaque(&small);
  scope (exit)
    opaque(&small)[0][39] = 1;
  depth ? descend(depth - 1, atTheBottom) : atTheBottom();
}

private pragma(inline, false) void useTheStack() {
  import core.stdc.string : memset;

  static foreach (size; [100, 30_000, 300_000]) {{
    ubyte[size] bytes = void;
    opaque(memset(opaque(bytes.ptr), 1, size));
  }}
}

void exceptionsLeaveFrames() {
  foreach (_; 0 .. 300) {
    try
      descend(4, { throw new Exception("deep"); });
    catch (Exception)
      useTheStack();
  }
}

void errorsAreCaughtAgainAndAgain() {
  foreach (n; 0 .. 10)
    try
      assert(opaque(n) < 0);
    catch (Error) {}
  wipeStack();
}

void exitIsCalledWithThreadsRunning() {
  import core.stdc.stdlib : exit;
  import core.sync.semaphore : Semaphore;

  auto started = new Semaphore;
  new Thread({
    started.notify();
    holdInEscapingLocal({ Thread.sleep(100.seconds); });
  }).start();
  started.wait();
  exit(0);
}

void fibersAreAbandonedAndReused() {
  auto fiber = new Fiber({ descend(8, { Fiber.yield(); }); }, 1UL << 20);
  fiber.call();
  fiber.reset(&useTheStack);
  fiber.call();
  fiber.reset({ descend(8, { throw new Exception("in a fiber"); }); });
  assert(fiber.call!(Fiber.Rethrow.no)().msg == "in a fiber");
  fiber.reset(&useTheStack);
  fiber.call();
}

void forkedChildCollects() {
  import core.sys.posix.sys.wait : wait;
  import core.sys.posix.unistd : _exit, fork;

  auto numbers = filled(9);
  if (!fork()) {
    churn();
    _exit(numbers[63] != 9);
  }
  int status;
  assert(wait(&status) > 0 && status == 0);
}

void allocationInDestructorIsAnError() {
  static class Greedy {
    __gshared size_t destroyed;
    ~this() {
      if (destroyed++ == 0)
        opaque(new int);
    }
  }

  // Many, since a stale pointer may keep any one of them alive.
  new Thread({
    foreach (_; 0 .. 100)
      opaque(new Greedy);
  }).start().join();
  try
    GC.collect();
  catch (InvalidMemoryOperationError)
    return churn();
  assert(false);
}
