/// A mark-and-sweep collector in place of druntime's, whose pools would hide every block from the
/// checks. It is as conservative as that one, but gives each block exactly the size that is asked
/// for. blocks.c keeps the records and marks.
module redzone_support.collector;

import core.exception : onInvalidMemoryOperationError, onOutOfMemoryError;
import core.gc.config : config;
import core.gc.gcinterface;
import core.gc.registry : registerGCFactory;
import core.internal.container.treap : Treap;
import core.internal.spinlock : SpinLock;
import core.lifetime : emplace;
import core.stdc.string : memcpy;
import core.sys.posix.pthread;
import core.thread;
import core.time : MonoTime;

static import core.memory;

private:

/// `struct rz_gc_block`.
struct Block {
  void* begin;
  size_t size, used;
  TypeInfo type;
  uint attributes;
  bool isMarked;

  bool has(uint attribute) const nothrow @nogc => (attributes & attribute) != 0;
  size_t finalizedSize() const nothrow @nogc => has(BlkAttr.APPENDABLE) ? used : size;
}

// A library may be loaded by a program that has no runtime.
pragma(LDC_extern_weak) extern (C) nothrow @nogc {
  Block* __redzone_gc_add(void* begin, size_t size);
  void __redzone_gc_remove(Block* block);
  Block* __redzone_gc_find(const void* pointer);
  Block* __redzone_gc_records(out size_t count);
  void __redzone_gc_mark(const void* begin, const void* end);
  void __redzone_gc_mark_stack(const void* begin, const void* end);
  void __redzone_gc_enter(const char* name);
  void __redzone_gc_leave();
  void* __redzone_gc_allocate(size_t size, size_t alignment, bool zeroed);
  void __redzone_gc_free(void* block, bool isGarbage);
  void __redzone_gc_hide(bool isHidden);
  void __redzone_gc_finalizing();
}

extern (C) nothrow @nogc {
  void _d_register_conservative_gc();
  int rt_hasFinalizerInSegment(void* block, size_t size, const TypeInfo type, const void[] code);
}

extern (C) void rt_finalizeFromGC(void*, size_t size, uint attributes, const TypeInfo) nothrow;

enum leastBetweenCollections = 4 << 20;
enum overheadOfBlock = 64;

shared heapLock = SpinLock(SpinLock.Contention.lengthy);
shared rootsLock = SpinLock(SpinLock.Contention.brief); // a finalizer may take this one

__gshared {
  Treap!Root roots;
  Treap!Range ranges;
  size_t liveBytes, liveBlocks, weightDue = leastBetweenCollections;
  uint disabledDepth;
  bool finalizesAtExit;
  pthread_key_t endingThread; // the root that keeps its Thread object
  core.memory.GC.ProfileStats profile;
}

bool holdsHeapLock, isFinalizing;
ulong allocatedByThread;

/// An array that has just outgrown its block. The next block for one gets room to grow.
size_t outgrownSize;

size_t weight() nothrow @nogc => liveBytes + liveBlocks * overheadOfBlock;

Block[] records() nothrow @nogc {
  size_t count;
  auto first = __redzone_gc_records(count);
  return first[0 .. count];
}

/// An Error runs no destructor on its way through functions that are `nothrow`, and so calls this.
void unlockHeap() nothrow @nogc {
  if (holdsHeapLock)
    heapLock.unlock();
  holdsHeapLock = false;
}

/// Holds the heap's lock until the end of its scope. `call` names a function that may block.
struct Locked {
  bool mayBlock, isOutermost;

  this(const char* call) nothrow @nogc {
    mayBlock = call !is null;
    isOutermost = !isFinalizing;
    if (mayBlock && isFinalizing)
      onInvalidMemoryOperationError();
    if (mayBlock)
      __redzone_gc_enter(call);
    if (isOutermost)
      heapLock.lock();
    holdsHeapLock = true;
  }

  ~this() nothrow @nogc {
    if (isOutermost)
      unlockHeap();
    if (mayBlock)
      __redzone_gc_leave();
  }
}

Block* blockStartingAt(const void* pointer) nothrow @nogc {
  auto block = __redzone_gc_find(pointer);
  return block && block.begin is pointer ? block : null;
}

/// The block of an array whose used part ends `length` bytes after `start`.
Block* arrayEndingAt(const void* start, size_t length) nothrow @nogc {
  auto block = __redzone_gc_find(start);
  const isArray = block && block.has(BlkAttr.APPENDABLE);
  return isArray && start + length is block.begin + block.used ? block : null;
}

void* allocate(size_t size, uint attributes, const TypeInfo type, bool zeroed) nothrow {
  if (!size)
    return null;
  auto capacity = size;
  if (attributes & BlkAttr.APPENDABLE) {
    if (outgrownSize && size > outgrownSize && size < 2 * outgrownSize)
      capacity = outgrownSize < 4096 ? 2 * outgrownSize : size;
    outgrownSize = 0;
  }
  if (!disabledDepth && (weight >= weightDue || size >= weightDue - weight))
    collectGarbage();
  const alignment = type ? type.talign : 0;
  // Stale words in a block that is scanned would keep garbage alive.
  zeroed |= !(attributes & BlkAttr.NO_SCAN);
  auto begin = __redzone_gc_allocate(capacity, alignment, zeroed);
  auto block = begin ? __redzone_gc_add(begin, capacity) : null;
  if (!block) {
    unlockHeap();
    onOutOfMemoryError();
  }
  const holdsStructs =
      attributes & BlkAttr.FINALIZE && type && typeid(type) is typeid(TypeInfo_Struct);
  block.attributes = attributes & ~BlkAttr.STRUCTFINAL | holdsStructs * BlkAttr.STRUCTFINAL;
  block.type = holdsStructs ? cast() type : null;
  block.used = size;
  liveBytes += capacity;
  liveBlocks++;
  allocatedByThread += capacity;
  return begin;
}

pragma(inline, true) void release(Block* block, bool isGarbage) nothrow @nogc {
  auto begin = block.begin;
  liveBytes -= block.size;
  liveBlocks--;
  __redzone_gc_remove(block);
  __redzone_gc_free(begin, isGarbage);
}

void markAll() nothrow {
  const start = MonoTime.currTime;
  foreach (ref block; records)
    block.isMarked = false;
  rootsLock.lock();
  __redzone_gc_hide(true);
  thread_suspendAll();
  thread_scanAllType((kind, begin, end) {
    (kind == ScanType.stack ? &__redzone_gc_mark_stack : &__redzone_gc_mark)(begin, end);
  });
  foreach (ref root; roots)
    __redzone_gc_mark(&root.proot, &root.proot + 1);
  foreach (ref range; ranges)
    __redzone_gc_mark(range.pbot, range.ptop);
  thread_resumeAll();
  __redzone_gc_hide(false);
  rootsLock.unlock();
  const pause = MonoTime.currTime - start;
  profile.totalPauseTime += pause;
  profile.maxPauseTime = pause > profile.maxPauseTime ? pause : profile.maxPauseTime;
}

/// No block is freed until all of these have run, since destructors do look at other garbage.
void finalizeUnmarked() nothrow {
  scope (failure) {
    isFinalizing = false;
    unlockHeap();
  }
  foreach (ref block; records) {
    if (block.isMarked || !block.has(BlkAttr.FINALIZE))
      continue;
    if (!isFinalizing)
      __redzone_gc_finalizing();
    isFinalizing = true;
    const attributes = block.attributes;
    block.attributes &= ~BlkAttr.FINALIZE;
    rt_finalizeFromGC(block.begin, block.finalizedSize, attributes, block.type);
  }
  isFinalizing = false;
}

/// Reports show this one frame, as `GC.freeGarbage()`.
pragma(mangle, "_D2GC11freeGarbageFZv") pragma(inline, false) void freeUnmarked() nothrow {
  __redzone_gc_hide(true);
  foreach_reverse (ref block; records) // so that records are reused in order
    if (block.begin && !block.isMarked)
      release(&block, true);
  __redzone_gc_hide(false);
}

void collectGarbage() nothrow {
  if (!Thread.getThis()) // its stack would not be scanned
    return;
  const start = MonoTime.currTime;
  markAll();
  finalizeUnmarked();
  freeUnmarked();
  const growth = cast(size_t)(weight * (config.heapSizeFactor > 1 ? config.heapSizeFactor - 1 : 0));
  weightDue = weight + (growth > leastBetweenCollections ? growth : leastBetweenCollections);
  const time = MonoTime.currTime - start;
  profile.numCollections++;
  profile.totalCollectionTime += time;
  profile.maxCollectionTime = time > profile.maxCollectionTime ? time : profile.maxCollectionTime;
}

uint changeAttributes(void* pointer, uint added, uint removed) nothrow {
  auto lock = Locked(null);
  auto block = blockStartingAt(pointer);
  if (!block)
    return 0;
  const before = block.attributes;
  block.attributes = (before | added) & ~removed;
  return before;
}

final class Collector : GC {
  /// At the program's end garbage is finalized but stays, so what it points to is no leak.
  ~this() {
    pthread_key_delete(endingThread); // this library may be about to be unloaded
    auto lock = Locked(null);
    if (finalizesAtExit && Thread.getThis()) {
      markAll();
      finalizeUnmarked();
    }
  }

  void enable() {
    auto lock = Locked(null);
    disabledDepth -= disabledDepth > 0;
  }

  void disable() {
    auto lock = Locked(null);
    disabledDepth++;
  }

  void collect() nothrow {
    auto lock = Locked("GC.collect");
    collectGarbage();
  }

  void runFinalizers(const scope void[] code) nothrow {
    auto lock = Locked("GC.runFinalizers");
    foreach (ref block; records)
      block.isMarked = !block.has(BlkAttr.FINALIZE) ||
                       !rt_hasFinalizerInSegment(block.begin, block.size, block.type, code);
    finalizeUnmarked();
  }

  void* malloc(size_t size, uint attributes, const TypeInfo type) nothrow {
    auto lock = Locked("GC.malloc");
    return allocate(size, attributes, type, false);
  }

  void* calloc(size_t size, uint attributes, const TypeInfo type) nothrow {
    auto lock = Locked("GC.calloc");
    return allocate(size, attributes, type, true);
  }

  BlkInfo qalloc(size_t size, uint attributes, const scope TypeInfo type) nothrow {
    outgrownSize = 0;
    return BlkInfo(malloc(size, attributes, type), size, size ? attributes : 0);
  }

  /// It always moves the block, so that a stale pointer to the old one is caught.
  void* realloc(void* pointer, size_t size, uint attributes, const TypeInfo type) nothrow {
    auto lock = Locked("GC.realloc");
    auto old = blockStartingAt(pointer);
    if (!old)
      return pointer ? null : allocate(size, attributes, type, false);
    enum notInherited = BlkAttr.APPENDABLE | BlkAttr.FINALIZE | BlkAttr.STRUCTFINAL;
    attributes = attributes ? attributes : old.attributes & ~notInherited;
    auto moved = allocate(size, attributes, type, false);
    old = blockStartingAt(pointer);
    memcpy(moved, pointer, size < old.size ? size : old.size);
    release(old, false);
    return moved;
  }

  void free(void* pointer) nothrow @nogc {
    if (!pointer || isFinalizing)
      return;
    auto lock = Locked("GC.free");
    if (auto block = blockStartingAt(pointer))
      release(block, false);
  }

  BlkInfo query(void* pointer) nothrow @nogc {
    auto lock = Locked(null);
    auto block = __redzone_gc_find(pointer);
    return block ? BlkInfo(block.begin, block.size, block.attributes) : BlkInfo.init;
  }

  void* addrOf(void* pointer) nothrow @nogc => query(pointer).base;

  size_t sizeOf(void* pointer) nothrow @nogc {
    const info = query(pointer);
    return info.base is pointer ? info.size : 0;
  }

  uint getAttr(void* pointer) nothrow => changeAttributes(pointer, 0, 0);
  uint setAttr(void* pointer, uint mask) nothrow => changeAttributes(pointer, mask, 0);
  uint clrAttr(void* pointer, uint mask) nothrow => changeAttributes(pointer, 0, mask);

  void[] getArrayUsed(void* pointer, bool) nothrow {
    auto lock = Locked(null);
    auto block = __redzone_gc_find(pointer);
    return block && block.has(BlkAttr.APPENDABLE) ? block.begin[0 .. block.used] : null;
  }

  bool expandArrayUsed(void[] slice, size_t length, bool) nothrow @trusted {
    auto lock = Locked(null);
    auto block = arrayEndingAt(slice.ptr, slice.length);
    if (!block || length < slice.length)
      return false;
    const fits = length - slice.length <= block.size - block.used;
    if (fits)
      block.used += length - slice.length;
    else
      outgrownSize = slice.length;
    return fits;
  }

  bool shrinkArrayUsed(void[] slice, size_t length, bool) nothrow {
    auto lock = Locked(null);
    auto block = length < slice.length ? null : arrayEndingAt(slice.ptr, length);
    if (block)
      block.used -= length - slice.length;
    return block !is null;
  }

  size_t reserveArrayCapacity(void[] slice, size_t wanted, bool) nothrow @trusted {
    auto lock = Locked(null);
    auto block = arrayEndingAt(slice.ptr, slice.length);
    const capacity = block ? slice.length + block.size - block.used : 0;
    return capacity >= wanted ? capacity : 0;
  }

  void addRoot(void* pointer) nothrow @nogc => changeRoots!(() => roots.insert(Root(pointer)));
  void removeRoot(void* pointer) nothrow @nogc => dropRoot(pointer);

  void addRange(void* begin, size_t size, const TypeInfo) nothrow @nogc {
    if (begin && size)
      changeRoots!(() => ranges.insert(Range(begin, begin + size)));
  }

  void removeRange(void* begin) nothrow @nogc => changeRoots!(() => ranges.remove(Range(begin)));

  @property RootIterator rootIter() @nogc => &roots.opApply;
  @property RangeIterator rangeIter() @nogc => &ranges.opApply;

  core.memory.GC.Stats stats() @trusted nothrow @nogc {
    auto lock = Locked(null);
    const room = weightDue > weight ? weightDue - weight : 0;
    return typeof(return)(liveBytes, room, allocatedByThread);
  }

  core.memory.GC.ProfileStats profileStats() @trusted nothrow @nogc => profile;
  ulong allocatedInCurrentThread() nothrow => allocatedByThread;
  bool inFinalizer() nothrow @nogc @safe => isFinalizing;

  // It has no pools to grow, shrink or fill ahead, and nothing to set up for a thread.
  size_t extend(void*, size_t, size_t, const TypeInfo) nothrow => 0;
  size_t reserve(size_t size) nothrow => size;
  void minimize() nothrow {}
  void initThread(ThreadBase) nothrow @nogc {}

  /// druntime goes on using the object once this thread's stack is no longer scanned.
  void cleanupThread(ThreadBase thread) nothrow @nogc {
    dropRoot(pthread_getspecific(endingThread));
    auto inside = cast(void*) thread + 1; // so that it is not one of the program's own roots
    addRoot(inside);
    pthread_setspecific(endingThread, inside);
  }
}

extern (C) void dropRoot(void* root) nothrow @nogc => changeRoots!(() => roots.remove(Root(root)));

void changeRoots(alias change)() {
  rootsLock.lock();
  scope (exit)
    rootsLock.unlock();
  change();
}

extern (C) void lockForFork() nothrow @nogc {
  if (!isFinalizing)
    heapLock.lock();
  rootsLock.lock();
}

extern (C) void unlockAfterFork() nothrow @nogc {
  rootsLock.unlock();
  if (!isFinalizing)
    heapLock.unlock();
}

GC createCollector() {
  align(16) __gshared void[__traits(classInstanceSize, Collector)] memory;
  roots.initialize(1);
  ranges.initialize(1);
  disabledDepth = config.disable;
  finalizesAtExit = config.cleanup == "collect";
  if (finalizesAtExit)
    config.cleanup = "none";
  pthread_atfork(&lockForFork, &unlockAfterFork, &unlockAfterFork);
  pthread_key_create(&endingThread, &dropRoot);
  return emplace!Collector(memory[]);
}

/// druntime calls this just before it chooses a collector. Whichever the program names, it gets
/// ours: no other knows of the frames that address mode keeps off the stack.
export extern (C) void* register_default_gcs() {
  if (&__redzone_gc_add is null)
    return &_d_register_conservative_gc;
  config.initialize();
  registerGCFactory(config.gc = "redzone", &createCollector);
  return null;
}
