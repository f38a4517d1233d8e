/// Shows race mode the order in which Phobos's allocator is set up.
///
/// std.experimental.allocator sets up the process's allocator on first use, and publishes it by an
/// atomic flag. These instances of `initOnce`, which have that, are linked before Phobos's.
module redzone_support.allocator;

import std.concurrency : initOnce;
import std.experimental.allocator;

private alias variable = __traits(getMember, std.experimental.allocator, "_processAllocator");

/// Each checked object that uses the module names this.
extern (C) export void __redzone_d_allocator(lazy typeof(variable) value) {
  initOnce!variable(value);
}
