#!/usr/bin/env python3
"""How often mode uninit blames what an unchecked library has written. Each try is a new process."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

TRIES = 5000
WAYS = {"An argument": "given", "A pointer in a struct": "within", "A callback's result": "asked"}
SIZES = 1, 2, 4
LIBRARY = """
#include <sys/random.h>
void given(char *to, int size) {
  char random[4];
  getrandom(random, size, 0);
  while (size--) ((volatile char *)to)[size] = random[size];
}
void within(char **stream, int size) { given(stream[1], size); }
void asked(char *(*callback)(void), int size) { given(callback(), size); }
"""
PROGRAM = """
#include <stdlib.h>
void given(void *, int), within(void *, int), asked(void *(*)(void), int);
static void *block;
static void *callback(void) { return block; }
int main(int count, char **words) {
  int size = atoi(words[2]);
  block = malloc(64);
  if (*words[1] == 'g') given(block, size);
  if (*words[1] == 'w') within((void *[]){0, block}, size);
  if (*words[1] == 'a') asked(callback, size);
  int value = size == 1 ? *(char *)block : size == 2 ? *(short *)block : *(int *)block;
  if (value == 1) free(block);
}
"""

with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    Path("library.c").write_text(LIBRARY)
    Path("main.c").write_text(PROGRAM)
    subprocess.run(["gcc", "-O2", "-w", "-shared", "-fPIC", "library.c", "-o", "l.so"], check=True)
    build = [sys.executable, "-m", "redzone", "build", "--mode=uninit", "main.c", "./l.so"]
    subprocess.run([*build, "-o", "main"], check=True)
    os.environ["REDZONE_PLAIN"] = "1"
    print(f"False alarms in {TRIES} tries, for {SIZES} random bytes:")
    for title, way in WAYS.items():
        commands = (["./main", way, str(size)] for size in SIZES)
        alarms = (
            sum(subprocess.call(command, stderr=subprocess.DEVNULL) != 0 for _ in range(TRIES))
            for command in commands
        )
        print(f"{title:24}", *alarms)
