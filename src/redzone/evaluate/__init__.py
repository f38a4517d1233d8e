"""Measures native (A), stock sanitizer (B) and our own (C) builds side by side.

    manifest.py -> builds.py -> runs.py -> rows.py -> tables.py, chart.py

Each finished step leaves a file in the output folder, so an evaluation resumes where it stopped.
"""
