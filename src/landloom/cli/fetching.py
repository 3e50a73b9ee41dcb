"""The command that fetches imagery."""

COMMANDS = ()
