"""Seeded generators of programs whose verdicts are known."""
