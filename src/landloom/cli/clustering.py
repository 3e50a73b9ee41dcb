"""The commands that find classes in imagery without labels."""

COMMANDS = ()
