"""Lets `python -m redzone` stand for the `redzone` command."""

from redzone.cli.app import main

main()
