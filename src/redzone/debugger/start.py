"""Gives gdb the command `redzone describe`, and has it stop at each finding."""

import sys
from importlib import import_module
from pathlib import Path

sys.dont_write_bytecode = True  # gdb's Python may be another than ours
sys.path.append(str(Path(__file__).resolve().parents[2]))
import_module("redzone.debugger.commands").install()
