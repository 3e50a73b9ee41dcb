"""Runs the command line as `python -m landloom`."""

from landloom.cli import main

main()
