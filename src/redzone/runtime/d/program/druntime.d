/// What a program, though not a library, changes in druntime. The link redirects the calls within a
/// static druntime. A shared one finds the program's definitions first.
module redzone_support.druntime;

import core.thread : Thread;

private:

/// The start of what each D module's file passes to druntime as it is loaded and unloaded.
struct Registration {
  size_t version_;
  void** record; // null until it is loaded
}

alias Registry = extern (C) void function(Registration*);

pragma(mangle, "_D2rt19sections_elf_shared20runModuleDestructorsFPSQBxQBx3DSObZv")
void runModuleDestructors(void* record, bool includesThreadLocal);

__gshared bool isRunning, isExiting;

shared static this() { isRunning = true; }
shared static ~this() { isRunning = false; }

/// At a call of C's `exit`, druntime runs the modules' destructors, and then frees its tables of
/// modules and roots while other threads still need them. Here the tables stay.
void register(Registration* file, Registry druntimes) {
  __gshared void** programs; // it is the first to be unloaded, and only at the process's end
  if (!*file.record) {
    if (isInProgram(file.record))
      programs = file.record;
    return druntimes(file);
  }
  isExiting |= isRunning && file.record is programs;
  if (!isExiting)
    return druntimes(file);
  runModuleDestructors(*file.record, Thread.getThis() !is null);
  version (SharedDruntime)
    runFinalizers(*file.record);
}

extern (C) extern __gshared ubyte __executable_start, _end;

bool isInProgram(const void* address) => &__executable_start <= address && address < &_end;

version (SharedDruntime) {
  import core.sys.linux.dlfcn : dlsym, RTLD_NEXT;

  pragma(mangle, "_D2rt19sections_elf_shared13runFinalizersFPSQBqQBq3DSOZv")
  void runFinalizers(void* record);

  extern (C) export void _d_dso_registry(Registration* file) {
    register(file, cast(Registry) dlsym(RTLD_NEXT, "_d_dso_registry"));
  }

  pragma(LDC_extern_weak) extern (C) void __redzone_switching_fibers();

  alias Switch = extern (C) void function(void** from, void* to);
  __gshared Switch druntimesSwitch;

  pragma(crt_constructor) extern (C) void findSwitch() {
    druntimesSwitch = cast(Switch) dlsym(RTLD_NEXT, "fiber_switchContext");
  }

  /// start.d has the same for a static druntime.
  extern (C) export void fiber_switchContext(void** from, void* to) {
    if (&__redzone_switching_fibers)
      __redzone_switching_fibers();
    druntimesSwitch(from, to);
  }
} else {
  extern (C) void __real__d_dso_registry(Registration* file);

  extern (C) export void __wrap__d_dso_registry(Registration* file) {
    register(file, &__real__d_dso_registry);
  }
}
