// The runtime's private copies of GCC's libbacktrace and C++ demangler, which
// toolchain/symbol_libraries.py links in where it finds them. For whoever may write records.
#pragma once

#include "findings/images.h"

// Any of the texts may be null.
typedef int rz_line_visitor(void *argument, uintptr_t offset, const char *file, int line,
                            const char *function);

// Visit the source lines of an address in the file: those of inlined functions first, innermost
// first. It visits none if the library or the debug information is absent.
void rz_lines_at(struct rz_image *image, uintptr_t offset, rz_line_visitor *visit, void *argument);

// Give the demangled name to `append` in pieces. False if that fails.
typedef void rz_piece_visitor(const char *piece, size_t size, void *argument);
bool rz_demangle_cxx(const char *name, rz_piece_visitor *append, void *argument);
