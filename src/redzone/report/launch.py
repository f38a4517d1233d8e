"""Starts the reporter from an isolated interpreter, wherever the package is installed."""

import gc
import os
import sys

if __name__ == "__main__":
    sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.dirname(__file__))))
    gc.disable()  # the program waits for us
    from redzone.report.reporter import serve

    serve(lambda: sys.argv[1])
