"""Stands in for clang: asks it what it would run, then runs that with our passes and runtime."""
