"""Runs inside gdb, whose Python has none of our dependencies. `start.py` is what gdb loads."""
