"""Explains findings. The runtime records addresses; this gives them names, and words.

    raw record -> records.py, symbols.py -> Finding -> text.py or json_lines.py

It needs only the standard library, because a checked program starts it in isolation.
"""
