"""The command that shows imagery at places."""

COMMANDS = ()
