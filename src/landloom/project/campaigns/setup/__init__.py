"""Setting a campaign up: reading its tasks and settings, and checking them whole."""
