"""Ratings, gold answers and what goes with them, from tables and from other tools' exports."""

from landloom.crowd.reading.assembly import read_ratings

__all__ = ["read_ratings"]
