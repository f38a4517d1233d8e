// What a checked program can ask of redzone. The compilers put this header on the include path.
#ifndef REDZONE_RT_H
#define REDZONE_RT_H

// Put before a function to leave its accesses unchecked. Its heap blocks are still tracked.
#ifdef __clang__
#define REDZONE_NO_INSTRUMENT __attribute__((disable_sanitizer_instrumentation))
#else
#define REDZONE_NO_INSTRUMENT
#endif

#endif
