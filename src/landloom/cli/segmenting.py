"""The command that cuts imagery into objects."""

COMMANDS = ()
