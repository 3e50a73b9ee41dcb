"""Error matrices and what follows from them."""

from landloom.accuracy.matrix import ErrorMatrix

__all__ = ["ErrorMatrix"]
