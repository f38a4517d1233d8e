"""Explains findings. The runtime records addresses; this gives them names, and words.

    raw record -> records.py -> Finding -> naming.py -> merge.py -> formats/

A checked program waits while reporter.py runs, so each module is loaded only when it is needed.
"""
