"""The commands that clean maps up, and compare two."""

COMMANDS = ()
