/// Shows race mode the order in which libcurl is loaded.
///
/// std.net.curl loads and initialises libcurl on first use, and publishes that by an atomic flag.
/// These instances of `initOnce`, which have that, are linked before Phobos's.
module redzone_support.curl;

import std.concurrency : initOnce;
import std.net.curl;

private alias Api = __traits(getMember, std.net.curl, "CurlAPI");

/// Each checked object that uses the module names this.
extern (C) export void __redzone_d_curl(lazy void* handle) {
  initOnce!(Api._handle)(handle);
}
