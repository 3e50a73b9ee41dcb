"""Doubtful tasks: two experts answer each alone, and settle together where they differ."""
