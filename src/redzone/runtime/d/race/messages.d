/// Shows race mode the lock around the nodes of mailboxes.
///
/// std.concurrency recycles the nodes of all mailboxes under one spin lock. The module cannot be
/// replaced whole, since the rest of Phobos needs template instances that only its copy has. So
/// these instances, which take the lock, are linked before Phobos's.
module redzone_support.messages;

import std.concurrency;

private alias Message = __traits(getMember, std.concurrency, "Message");
private alias List = __traits(getMember, std.concurrency, "List");

/// Each checked object that uses the module names this.
extern (C) export __gshared void*[3] __redzone_d_messages = [
  &__traits(getMember, List!Message, "newNode"),
  &__traits(getMember, List!Message, "freeNode"),
  &__traits(getMember, List!Message, "removeAt"),
];
