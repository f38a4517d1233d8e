/// D's ways to order threads.
module races;

import cases;
import core.atomic;
import core.memory : GC;
import core.sync.condition : Condition;
import core.sync.mutex : Mutex;
import core.thread : Thread;
import std.concurrency : ownerTid, receiveOnly, send, spawn, thisTid;
import std.parallelism : task, TaskPool;

mixin Main!races;

private __gshared int value;
private shared bool isDone;

/// Neither this nor the flag that it waits for orders anything.
private void waitUntilDone() {
  while (!atomicLoad!(MemoryOrder.raw)(isDone))
    Thread.yield();
}

private void oneAfterTheOther(void delegate() first, void delegate() second) {
  auto thread = new Thread({
    first();
    atomicStore!(MemoryOrder.raw)(isDone, true);
  }).start();
  waitUntilDone();
  second();
  thread.join();
}

void join() {
  auto thread = new Thread({
    value = 1; // BUG data-race
    atomicStore!(MemoryOrder.raw)(isDone, true);
  }).start();
  waitUntilDone();
  if (!bad)
    thread.join();
  opaque(value); // BUG data-race
}

void synchronizedOnObject() {
  Object[2] locks = [new Object, new Object];
  synchronized (locks[0]) synchronized (locks[1]) {} // making a monitor takes a global lock
  oneAfterTheOther({
    synchronized (locks[0])
      value++; // BUG data-race
  }, {
    synchronized (locks[bad])
      value += 2; // BUG data-race
  });
}

void synchronizedStatement() {
  void add(bool isLocked) {
    if (isLocked)
      synchronized value++; // BUG data-race
    else
      value += 2; // BUG data-race
  }

  oneAfterTheOther({ add(true); }, { add(!bad); });
}

void synchronizedMethod() {
  static class Counter {
    __gshared int count;
    synchronized void add() {
      count++; // BUG data-race
    }
  }

  auto counter = new shared Counter;
  oneAfterTheOther({ counter.add(); }, {
    bad ? cast(void) opaque(Counter.count) : counter.add(); // BUG data-race
  });
}

void releaseAndAcquire() {
  static shared bool flag;
  oneAfterTheOther({
    value = 1; // BUG data-race
    atomicStore!(MemoryOrder.rel)(flag, true);
  }, {
    opaque(bad ? atomicLoad!(MemoryOrder.raw)(flag) : atomicLoad!(MemoryOrder.acq)(flag));
    opaque(value); // BUG data-race
  });
}

void spinLockByCas() {
  static shared int[2] locks;
  void add(size_t which) {
    while (!cas(&locks[which], 0, 1)) {}
    value++; // BUG data-race
    atomicOp!"-="(locks[which], 1);
  }

  oneAfterTheOther({ add(0); }, { add(bad); });
}

void sliceCopy() {
  auto numbers = new int[8], zeros = new int[8];
  oneAfterTheOther({
    opaque(numbers[0 .. 4])[] = opaque(zeros[0 .. 4])[]; // BUG data-race
  }, {
    opaque(numbers[4 - bad]); // BUG data-race
  });
}

void neitherAllocationNorCollectionOrders() {
  auto numbers = new int[2];
  shared bool mayEnd;
  auto thread = new Thread({
    numbers[0] = 1; // BUG data-race
    opaque(new int[4]);
    atomicStore!(MemoryOrder.raw)(isDone, true);
    while (!atomicLoad!(MemoryOrder.raw)(mayEnd))
      Thread.yield();
  }).start();
  waitUntilDone();
  opaque(new int[4]);
  GC.collect();
  numbers[1 - bad] = 2; // BUG data-race
  atomicStore!(MemoryOrder.raw)(mayEnd, true);
  thread.join();
}

void garbageOfOtherThreadsIsFinalizedAndReused() {
  static class Touched {
    int field;
    ~this() { field++; }
  }

  auto threads = new Thread[3];
  foreach (ref thread; threads)
    thread = new Thread({
      foreach (n; 0 .. 3000) {
        opaque(new Touched).field = n;
        opaque(new int[n % 50 + 1])[0] = n;
        if (n % 500 == 0)
          GC.collect();
      }
    }).start();
  foreach (thread; threads)
    thread.join();
}

void conditionVariable() {
  auto mutex = new Mutex;
  auto changed = new Condition(mutex);
  bool isReady;
  new Thread({
    value = 1;
    synchronized (mutex) {
      isReady = true;
      changed.notify();
    }
  }).start();
  synchronized (mutex)
    while (!isReady)
      changed.wait();
  assert(value == 1);
}

void messages() {
  auto worker = spawn({
    foreach (_; 0 .. 100)
      ownerTid.send(receiveOnly!string ~ "!");
  });
  foreach (_; 0 .. 100) {
    worker.send("hello".idup);
    assert(receiveOnly!string == "hello!");
  }
}

void messageInANodeThatAnotherThreadHasFreed() {
  void talkToItself() {
    thisTid.send(1);
    assert(receiveOnly!int == 1);
  }

  oneAfterTheOther(&talkToItself, &talkToItself);
}

void loggerThatAnotherThreadHasSet() {
  import std.logger : info, Logger, LogLevel, sharedLog;

  static class Counting : Logger {
    this() { super(LogLevel.all); }
    override void writeLogMsg(ref LogEntry) @trusted { value++; }
  }

  oneAfterTheOther({ value = 1, sharedLog = cast(shared) new Counting; }, { info("hello"); });
  assert(value == 2);
}

void encodingThatAnotherThreadHasSetUp() {
  import std.encoding : EncodingScheme;

  void create() { assert(EncodingScheme.create("utf-8").toString == "UTF-8"); }
  oneAfterTheOther(&create, &create);
}

void taskPool() {
  auto pool = new TaskPool(3);
  scope (exit)
    pool.finish(true);
  auto squares = new int[1000];
  foreach (round; 0 .. 20) {
    foreach (n, ref square; pool.parallel(squares, 10))
      square += cast(int)(n * n);
    assert(pool.reduce!"a + b"(0L, squares) == (round + 1) * 332_833_500L);
    auto sum = task((int a) => [a + 1], round);
    pool.put(sum);
    assert(sum.spinForce == [round + 1]);
  }
}

void writingFromManyThreads() {
  import std.stdio : File;

  auto sink = File("/dev/null", "w");
  auto threads = new Thread[3];
  foreach (ref thread; threads)
    thread = new Thread({
      auto copy = sink;
      foreach (n; 0 .. 100)
        copy.writefln("%s %s", n, [n]);
    }).start();
  foreach (thread; threads)
    thread.join();
}
