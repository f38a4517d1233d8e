"""Finds or installs LLVM, and builds the runtimes with it."""
