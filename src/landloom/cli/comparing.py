"""The commands that judge methods and training labels."""

COMMANDS = ()
