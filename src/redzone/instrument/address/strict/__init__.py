"""--strict: note each access before the optimiser runs, and hold it to the language's rules.

    x = p[i]    ->    redzone.read(p + 4 * i, 4); x = p[i]    ->    optimise    ->    lower

A marker is a call that touches none of the program's memory, so the optimiser works around it but
can never delete it. Afterwards the markers are checked in place of the accesses.
"""
